#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <systemc>
#include <tlm>

#include <tessera/hw/config/run_options.h>
#include <tessera/hw/memory/host_bytes.h>
#include <tessera/operators/operation/registry.h>
#include <tessera/platform/description/description.h>
#include <tessera/tlm/bus_width.h>
#include <tessera/tlm/ports.h>
#include <tessera/traces/result/result.h>

namespace tessera {

class load_store_unit;
class rtl_swap;
struct memory_blocks;

/// Every SRAM, cache, fabric and memory of a chip, wired as its description says.
class memory_system : public sc_core::sc_module {
public:
  /// `chip` must outlive it. `known` has the RTL that its `rtl.blocks` calls for.
  memory_system(const sc_core::sc_module_name& name, scheduler& events, const description& chip,
                const run_options& options, const registry& known = {});
  ~memory_system() override;

  /// Binds the sockets of a PE's load/store unit, or those that pass them out, and counts its
  /// bytes.
  void attach(std::uint32_t pe, initiator_socket& local, initiator_socket& outward,
              load_store_unit& unit);
  /// The port of a PE's SRAM for its compute unit's operands.
  target_port& operand_port(std::uint32_t pe);
  /// The base-protocol socket of one channel of a memory of kind `external`, to be bound once.
  template <unsigned Bits = 32>
  tlm::tlm_initiator_socket<Bits>& external_socket(std::string_view memory,
                                                   std::uint32_t channel = 0) {
    if constexpr (Bits == 32) {
      return channel_socket(memory, channel);
    } else {
      auto made = std::make_unique<resized_socket<Bits>>(
          sc_core::sc_gen_unique_name("resized_socket"), channel_socket(memory, channel));
      tlm::tlm_initiator_socket<Bits>& socket = made->socket;
      resized_.push_back(std::move(made));
      return socket;
    }
  }

  /// The chip's RTL blocks, whose accounts it resets and collects with its own counters.
  rtl_swap& rtl() { return *rtl_; }

  /// Untimed access to any memory or SRAM window. A bad address is an error, and so is a read of
  /// bytes that nobody wrote.
  void debug_write(std::uint64_t address, const stride_pattern& pattern,
                   std::span<const std::byte> from);
  void debug_read(std::uint64_t address, const stride_pattern& pattern, std::span<std::byte> to);
  /// The same write. A memory may share a source that has an owner, instead of copying it.
  void load(std::uint64_t address, const stride_pattern& pattern, const host_bytes& source);

  /// Empties the memories, SRAMs and caches.
  void forget_contents();
  /// Sets every counter to zero. No transfer may be in progress.
  void reset_counters();
  /// Fills `links`, `memories`, `caches` and the SRAM and byte fields of `pes` (all but
  /// `sram_peak_bytes`) with the counts since `reset_counters`. It is an error if a resource was
  /// busy for longer than that time, or if bytes were lost.
  void collect(result& report) const;

private:
  tlm::tlm_initiator_socket<>& channel_socket(std::string_view memory, std::uint32_t channel);
  void debug(tlm::tlm_command command, std::uint64_t address, const stride_pattern& pattern,
             std::span<std::byte> data);
  void check_bytes() const;

  scheduler& events_;
  const description& chip_;
  std::unique_ptr<rtl_swap> rtl_;
  std::unique_ptr<memory_blocks> blocks_;
  std::vector<load_store_unit*> units_;
  std::vector<std::unique_ptr<sc_core::sc_module>> resized_;
  picoseconds counting_since_ = 0;
};

}  // namespace tessera
