#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <systemc>

#include <tessera/hw/config/memory_config.h>
#include <tessera/hw/memory/host_bytes.h>
#include <tessera/tlm/ports.h>

namespace tessera {

/// What a modelled memory and an external one have in common: ports, channels and counters.
class memory_block : public sc_core::sc_module, protected request_handler {
public:
  struct channel_counters {
    std::uint64_t bytes_read = 0;
    std::uint64_t bytes_written = 0;
    picoseconds busy = 0;
  };

  /// One for each connection. All of them share the channels.
  target_port& port(std::size_t index) { return *ports_[index]; }

  address_range addresses() const { return addresses_; }
  const interleaving& pages() const { return pages_; }

  /// Moves the data of `request` in no time.
  void debug(payload& request) { on_debug(request); }
  /// Takes `source`, which has an owner, as its bytes from `address` on, if it can without a copy.
  virtual bool share(std::uint64_t /*address*/, const host_bytes& /*source*/) { return false; }
  virtual void forget_contents() {}

  const std::vector<channel_counters>& counted() const { return counted_; }
  void reset_counters() { counted_.assign(pages_.channels, {}); }

protected:
  memory_block(const sc_core::sc_module_name& name, scheduler& events, const memory_config& config,
               std::size_t ports);

  /// Counts the accesses of `request`, and calls `visit(channel, access_mix)` for each channel that
  /// has some. An access belongs to the channel of its first byte.
  template <class Visit>
  void for_each_channel(payload& request, Visit&& visit) {
    const auto take = [&](std::uint32_t channel, const access_mix& mix) {
      channel_counters& count = counted_[channel];
      (request.is_read() ? count.bytes_read : count.bytes_written) += mix.bytes();
      visit(channel, mix);
    };
    const burst& span = request.span();
    if (const auto channel = only_channel(request.get_address(), span, pages_)) {
      return take(*channel, span.accesses);
    }
    shares_.count(request.get_address(), span, pages_);
    for (std::uint32_t channel = 0; channel < pages_.channels; ++channel) {
      if (shares_.accesses[channel].count() != 0) take(channel, shares_.accesses[channel]);
    }
  }

  void count_busy(std::uint32_t channel, picoseconds work) { counted_[channel].busy += work; }
  scheduler& events() const { return events_; }

private:
  scheduler& events_;
  address_range addresses_;
  interleaving pages_;
  std::vector<std::unique_ptr<target_port>> ports_;
  std::vector<channel_counters> counted_;
  channel_shares shares_;
};

}  // namespace tessera
