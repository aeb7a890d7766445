#include <tessera/hw/config/limits.h>
#include <tessera/hw/memory/sram.h>
#include <tessera/tlm/rounding.h>

namespace tessera {

sram::sram(const sc_core::sc_module_name& name, scheduler& events, const pe_config& pe)
    : sc_module(name),
      load_store("load_store", events, *this),
      remote("remote", events, *this),
      operands("operands", events, *this),
      events_(events),
      config_(pe.sram),
      period_(events.period(pe.clock_mhz.value_or(default_clock_mhz))),
      contents_(config_.bytes) {}

void sram::on_debug(payload& request) {
  contents_.serve(request, {0, config_.bytes});
}

std::uint64_t sram::count(const payload& request, const target_port& port) {
  const std::uint64_t bytes = request.span().accesses.bytes();
  counted_.bytes += bytes;
  if (&port != &operands) {
    (request.is_read() ? counted_.transfer_bytes_read : counted_.transfer_bytes_written) += bytes;
  }
  return bytes;
}

void sram::on_request(payload& request, picoseconds at, target_port& port) {
  // Without data, an operand larger than the SRAM may stream through it.
  const bool streams = request.data() == nullptr && &port != &remote;
  contents_.serve(request, {0, streams ? never : config_.bytes});
  const std::uint64_t bytes = count(request, port);
  const bool is_paced = (config_.remote_read_bytes_per_tick || config_.remote_read_ticks != 0) &&
                        &port == &remote && request.is_read();
  const picoseconds wait = is_paced && bytes != 0 ? wait_to_answer(request.span(), at) : 0;
  if (!config_.bytes_per_tick || bytes == 0) return port.respond(request, at + wait);
  if (&port != &operands) return port.respond(request, serve_transfer(request.span(), at) + wait);

  waiting_operands_.push_back({&request, at, time_for(bytes)});
  if (waiting_operands_.size() == 1) start_operands();
}

/// Banks let several small accesses share a tick.
picoseconds sram::time_for(std::uint64_t bytes) const {
  return ceil_div(bytes * period_, *config_.bytes_per_tick);
}

picoseconds sram::serve_transfer(burst& span, picoseconds at) {
  const picoseconds work = span.accesses.sum([&](std::uint64_t bytes) { return time_for(bytes); });
  const picoseconds each = work / span.accesses.count();
  const picoseconds booked = transfers_.busy();
  const picoseconds start = transfers_.occupy(span, at, work, each);
  counted_.busy += transfers_.busy() - booked;
  return at + round_up(start + each - at, period_);
}

/// An answer streams out as it is read, so it waits only for those before it.
picoseconds sram::wait_to_answer(burst& span, picoseconds at) {
  const picoseconds work = span.accesses.sum([&](std::uint64_t bytes) {
    const std::optional<double> rate = config_.remote_read_bytes_per_tick;
    return std::max(config_.remote_read_ticks * period_,
                    rate ? nearest_picosecond(static_cast<double>(bytes * period_) / *rate) : 0);
  });
  span.taken_at = answers_.occupy(span, at, work, work / span.accesses.count());
  return round_up(span.taken_at - at, period_);
}

/// A clock that stands still while transfers are served. It counts booked work as done.
picoseconds sram::spare_time() const {
  return std::max(events_.now(), transfers_.free_at()) - transfers_.busy();
}

void sram::start_operands() {
  const operand_burst& first = waiting_operands_.front();
  if (first.at > events_.now()) return events_.at<&sram::start_operands>(first.at, this);
  counted_.busy += first.work;
  operands_done_at_spare_ = spare_time() + first.work;
  events_.at<&sram::check_operands>(events_.now() + round_up(first.work, period_), this);
}

void sram::check_operands() {
  const picoseconds now = events_.now();
  const picoseconds done_at = operands_done_at_spare_ + transfers_.busy();
  if (done_at > now && spare_time() <= operands_done_at_spare_) {
    return events_.at<&sram::check_operands>(now + round_up(done_at - now, period_), this);
  }
  payload& request = *waiting_operands_.front().request;
  waiting_operands_.erase(waiting_operands_.begin());
  if (!waiting_operands_.empty()) start_operands();
  operands.respond(request, now);
}

}  // namespace tessera
