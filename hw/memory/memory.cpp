#include <cmath>

#include <fmt/core.h>

#include <tessera/hw/config/limits.h>
#include <tessera/hw/memory/memory.h>
#include <tessera/tlm/gathering.h>

namespace tessera {

memory::memory(const sc_core::sc_module_name& name, scheduler& events, const memory_config& config,
               std::size_t ports, const run_options& options)
    : memory_block(name, events, config, ports),
      config_(config),
      period_(events.period(config.clock_mhz.value_or(default_clock_mhz))),
      contents_(config.capacity_bytes) {
  for (std::uint64_t index = 0; index < config.channels; ++index) {
    const probe busy(options.trace, this->name(), fmt::format("channel_{}", index),
                     probe_kind::busy);
    channels_.push_back({resource(limit::memory, busy)});
  }
}

bool memory::share(std::uint64_t address, const host_bytes& source) {
  if (!addresses().holds({address, address + source.pattern.bytes()})) return false;
  contents_.share(address, source);
  return true;
}

void memory::on_request(payload& request, picoseconds at, target_port& port) {
  contents_.serve(request, addresses());
  if (!request.is_response_ok()) return port.respond(request, at);
  burst& span = request.span();
  const picoseconds lag = span.lag;
  gathering ends;
  ends.expect(channels_.size());
  for_each_channel(request, [&](std::uint32_t index, const access_mix& mix) {
    span.lag = lag;
    const picoseconds answer_at = serve(index, mix, request, at);
    ends.add(answer_at, mix.count(), tlm::TLM_OK_RESPONSE, span.lag);
  });
  port.respond(request, std::max(at, ends.conclude(request)));
}

picoseconds memory::time_for(std::uint64_t bytes) const {
  const picoseconds ideal = ceil_div(bytes, config_.bw_bytes_per_cycle) * period_;
  if (config_.efficiency == 1) return ideal;
  return static_cast<picoseconds>(std::ceil(static_cast<double>(ideal) / config_.efficiency));
}

picoseconds memory::serve(std::uint32_t index, const access_mix& mix, payload& request,
                          picoseconds at) {
  channel& lane = channels_[index];
  burst& span = request.span();
  picoseconds work = mix.sum([&](std::uint64_t bytes) {
    const bool is_partial = bytes < config_.word_bytes && request.is_write();
    return std::max(time_for(bytes), is_partial ? config_.partial_write_ticks * period_ : 0);
  });
  const picoseconds each = mix.count() == 1 ? work : work / mix.count();

  picoseconds pause = 0;
  if (lane.last != request.get_command() && lane.last != tlm::TLM_IGNORE_COMMAND) {
    const picoseconds turnaround = config_.turnaround_ticks * period_;
    const picoseconds idle = at - std::min(at, lane.bus.free_at());
    pause = turnaround - std::min(turnaround, idle);
    // Bursts that overlap would change direction once in every round.
    const bool overlaps = span.timing != nullptr && idle == 0;
    work += overlaps ? static_cast<picoseconds>(span.timing->rounds()) * pause : pause;
  }
  lane.last = request.get_command();

  // The head of a long burst does not wait.
  if (span.timing != nullptr) pause = 0;
  const picoseconds booked = lane.bus.busy();
  const picoseconds start = lane.bus.occupy(span, at, work, pause + each) + pause;
  count_busy(index, lane.bus.busy() - booked);
  if (config_.queue_depth) {
    const picoseconds last_start = start + (mix.count() - 1) * each;
    span.taken_at = last_start - std::min(last_start, *config_.queue_depth * each);
  }
  const picoseconds latency = start - at + std::max(config_.delay_ticks * period_, each);
  return at + (config_.efficiency == 1 ? latency : round_up(latency, period_));
}

}  // namespace tessera
