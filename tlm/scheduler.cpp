#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <algorithm>
#include <cmath>
#include <new>

#include <tessera/operators/core/error.h>
#include <tessera/tlm/scheduler.h>

namespace tessera {

scheduler::scheduler(const sc_core::sc_module_name& name) : sc_module(name) {
  const double resolution_ps = sc_core::sc_get_time_resolution().to_seconds() * 1e12;
  units_per_ps_ = std::max(1LL, std::llround(1 / resolution_ps));
  ps_per_unit_ = std::max(1LL, std::llround(resolution_ps));

  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&wake_);
  sc_core::sc_spawn([this] { drain(); }, "drain", &options);
}

picoseconds scheduler::period(double clock_mhz) const {
  const picoseconds length = period_of(clock_mhz);
  if (length % ps_per_unit_ != 0) {
    fail(
        "a clock of {} MHz has a period of {} ps, which SystemC's time resolution of {} ps cannot "
        "hold",
        clock_mhz, length, ps_per_unit_);
  }
  return length;
}

void scheduler::push_from_outside(picoseconds time, call_queue::callback function, void* object,
                                  std::uint64_t word) {
  const picoseconds present = now();
  time = std::max(time, present);
  calls_.push(time, function, object, word);
  // Before the simulation starts, the method's first run finds the call.
  if (sc_core::sc_get_status() >= sc_core::SC_RUNNING) wake_.notify(to_time(time - present));
}

void scheduler::drain() try {
  const picoseconds woken_at = now_ = now();
  draining_ = true;
  picoseconds next = calls_.run_until(now_);
  while (runs_ahead_ && next != never) next = calls_.run_until(now_ = next);
  draining_ = false;
  if (now_ != woken_at) next = now_;  // The kernel catches up.
  if (next == never) return went_idle_.notify();
  wake_.notify(to_time(next - woken_at));
} catch (const std::bad_alloc&) {
  SC_REPORT_ERROR("/tessera/memory", "out of memory");
}

}  // namespace tessera
