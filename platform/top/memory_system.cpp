#include <algorithm>

#include <tessera/hw/config/address_map.h>
#include <tessera/hw/memory/external_memory.h>
#include <tessera/hw/pe/load_store_unit.h>
#include <tessera/operators/core/error.h>
#include <tessera/platform/top/memory_blocks.h>
#include <tessera/platform/top/memory_system.h>
#include <tessera/platform/top/rtl_swap.h>

namespace tessera {
namespace {

/// Turns busy times into the result's ticks, and notes each that is longer than the run.
class capacity_audit {
public:
  capacity_audit(picoseconds elapsed, double clock_mhz)
      : elapsed_(elapsed), period_(period_of(clock_mhz)) {}

  /// A packet is delivered as its last beat begins, so that beat of `own_clock_mhz` is allowed for.
  ticks ticks_of(picoseconds busy, std::string_view name,
                 std::optional<double> own_clock_mhz = {}) {
    if (busy > elapsed_ &&
        busy - elapsed_ > (own_clock_mhz ? period_of(*own_clock_mhz) : period_)) {
      breaches_.add(fmt::format("audit: '{}' was busy for {} ps of {}", name, busy, elapsed_));
    }
    return ceil_div(std::min(busy, elapsed_), period_);
  }
  void throw_if_breached() const { breaches_.throw_if_any(); }

private:
  picoseconds elapsed_;
  picoseconds period_;
  error_list breaches_;
};

memory_result result_of(const memory_block& block, const std::string& name, capacity_audit& audit) {
  memory_result total{name};
  for (const memory_block::channel_counters& each : block.counted()) {
    total.channels.push_back(
        {each.bytes_read, each.bytes_written, audit.ticks_of(each.busy, name)});
    total.bytes_read += each.bytes_read;
    total.bytes_written += each.bytes_written;
  }
  return total;
}

/// Few bytes are quicker to copy than to look up, and short runs are best gathered only once.
bool is_worth_sharing(const host_bytes& source) {
  return source.owner && source.pattern.bytes() >= kibibyte && source.pattern.run_bytes >= 64;
}

}  // namespace

memory_system::memory_system(const sc_core::sc_module_name& name, scheduler& events,
                             const description& chip, const run_options& options,
                             const registry& known)
    : sc_module(name),
      events_(events),
      chip_(chip),
      rtl_(std::make_unique<rtl_swap>(chip, known)),
      blocks_(std::make_unique<memory_blocks>(events, chip, options, *rtl_)),
      units_(chip.pes.size()) {}

memory_system::~memory_system() = default;

void memory_system::attach(std::uint32_t pe, initiator_socket& local, initiator_socket& outward,
                           load_store_unit& unit) {
  units_.at(pe) = &unit;
  local.bind(blocks_->srams[pe]->load_store);
  if (blocks_->beyond_pe[pe] != nullptr) outward.bind(*blocks_->beyond_pe[pe]);
}

target_port& memory_system::operand_port(std::uint32_t pe) {
  return blocks_->srams.at(pe)->operands;
}

tlm::tlm_initiator_socket<>& memory_system::channel_socket(std::string_view memory,
                                                           std::uint32_t channel) {
  const auto found = std::ranges::find(chip_.memories, memory, &named<memory_config>::name);
  if (found == chip_.memories.end() || !found->config.is_external() ||
      channel >= found->config.channels) {
    fail("there is no memory '{}' of kind 'external' with a channel {}", memory, channel);
  }
  return static_cast<external_memory&>(*blocks_->memories[found - chip_.memories.begin()])
      .socket(channel);
}

void memory_system::debug(tlm::tlm_command command, std::uint64_t address,
                          const stride_pattern& pattern, std::span<std::byte> data) {
  const std::uint64_t bytes = pattern.bytes();
  if (data.size() < bytes) fail("a buffer of {} bytes is too short for {}", data.size(), bytes);
  if (bytes == 0) return;
  payload request;
  const bool in_sram = is_sram_address(address);
  request.prepare(command, in_sram ? sram_offset_of(address) : address, pattern, data.data());
  request.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  if (in_sram && pe_of(address) < chip_.pes.size()) blocks_->srams[pe_of(address)]->debug(request);
  for (const auto& block : blocks_->memories) {
    if (block->addresses().holds({address, address + 1})) block->debug(request);
  }
  if (!request.is_response_ok()) {
    fail("the host's {} of {} bytes at {:#x} failed: {}", request.is_read() ? "read" : "write",
         bytes, address, cause_of(request.get_response_status()));
  }
}

void memory_system::debug_write(std::uint64_t address, const stride_pattern& pattern,
                                std::span<const std::byte> from) {
  // A generic payload has no constant data pointer; a write leaves the bytes alone.
  debug(tlm::TLM_WRITE_COMMAND, address, pattern,
        {const_cast<std::byte*>(from.data()), from.size()});
}

void memory_system::load(std::uint64_t address, const stride_pattern& pattern,
                         const host_bytes& source) {
  const std::uint64_t bytes = source.pattern.bytes();
  if (pattern.levels.empty() && pattern.run_bytes == bytes && is_worth_sharing(source)) {
    for (const auto& block : blocks_->memories) {
      if (block->share(address, source)) return;
    }
  }
  if (source.pattern.levels.empty()) return debug_write(address, pattern, {source.first, bytes});
  std::vector<std::byte> packed(bytes);
  source.copy(0, packed);
  debug_write(address, pattern, packed);
}

void memory_system::debug_read(std::uint64_t address, const stride_pattern& pattern,
                               std::span<std::byte> to) {
  debug(tlm::TLM_READ_COMMAND, address, pattern, to);
}

void memory_system::forget_contents() {
  for (const auto& block : blocks_->memories) block->forget_contents();
  for (const auto& block : blocks_->caches) block->forget_contents();
  for (const auto& block : blocks_->srams) block->forget_contents();
}

void memory_system::reset_counters() {
  counting_since_ = events_.now();
  rtl_->restart(counting_since_);
  for (const auto& block : blocks_->memories) block->reset_counters();
  for (const auto& block : blocks_->caches) block->reset_counters();
  for (const auto& block : blocks_->fabrics) block->reset_counters();
  for (const auto& block : blocks_->srams) block->reset_counters();
  for (load_store_unit* unit : units_) {
    if (unit != nullptr) unit->reset_counters();
  }
}

void memory_system::collect(result& report) const {
  capacity_audit audit(events_.now() - counting_since_, chip_.clock_mhz);
  report.memories.clear();
  for (std::size_t index = 0; index < chip_.memories.size(); ++index) {
    report.memories.push_back(
        result_of(*blocks_->memories[index], chip_.memories[index].name, audit));
  }
  report.caches.clear();
  for (std::size_t index = 0; index < chip_.caches.size(); ++index) {
    const cache::counters counted = blocks_->caches[index]->counted();
    report.caches.push_back({chip_.caches[index].name, counted.hits, counted.misses});
    audit.ticks_of(std::max(counted.device_busy, counted.memory_side_busy),
                   chip_.caches[index].name);
  }
  report.links.clear();
  for (std::size_t index = 0; index < chip_.fabrics.size(); ++index) {
    const named<fabric_config>& described = chip_.fabrics[index];
    for (const fabric::link_counters& link : blocks_->fabrics[index]->counted()) {
      const std::string name = described.name + '.' + link.name;
      report.links.push_back({name,
                              link.bytes,
                              audit.ticks_of(link.busy, name, described.config.clock_mhz),
                              {link.from.column, link.from.row},
                              {link.to.column, link.to.row}});
    }
  }
  report.pes.resize(chip_.pes.size());
  for (std::size_t index = 0; index < chip_.pes.size(); ++index) {
    const sram& local = *blocks_->srams[index];
    pe_result& pe = report.pes[index];
    pe.sram_capacity_bytes = chip_.pes[index].config.sram.bytes;
    pe.sram_bytes = local.counted().bytes;
    pe.sram_busy_ticks = audit.ticks_of(local.counted().busy, local.basename());
    if (units_[index] == nullptr) continue;
    pe.bytes_loaded = units_[index]->counted().bytes_loaded;
    pe.bytes_stored = units_[index]->counted().bytes_stored;
  }
  rtl_->collect(report, events_.now());
  audit.throw_if_breached();
  check_bytes();
}

/// Every byte that a load/store unit moved was read once, and written once for each destination.
void memory_system::check_bytes() const {
  std::uint64_t moved = 0;
  std::uint64_t copied = 0;
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  for (const load_store_unit* unit : units_) {
    if (unit != nullptr) moved += unit->counted().bytes_loaded + unit->counted().bytes_stored;
  }
  for (const auto& block : blocks_->fabrics) copied += block->bytes_copied();
  for (const auto& block : blocks_->caches) read += block->counted().hit_bytes;
  for (const auto& block : blocks_->srams) {
    read += block->counted().transfer_bytes_read;
    written += block->counted().transfer_bytes_written;
  }
  for (const auto& block : blocks_->memories) {
    for (const memory_block::channel_counters& channel : block->counted()) {
      read += channel.bytes_read;
      written += channel.bytes_written;
    }
  }
  if (read != moved || written != moved + copied) {
    fail("audit: transfers of {} bytes, with {} more by multicast, read {} and wrote {}", moved,
         copied, read, written);
  }
}

}  // namespace tessera
