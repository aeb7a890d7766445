#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <systemc>

#include <tessera/tlm/call_queue.h>

namespace tessera {

/// Calls the blocks of one accelerator at the times they ask for. It is one SC_METHOD that the
/// kernel wakes once for all the calls of an instant, so `now()` is the kernel's time.
/// Calls of one instant run in the order in which they were asked for.
class scheduler : public sc_core::sc_module {
public:
  explicit scheduler(const sc_core::sc_module_name& name);

  picoseconds now() const { return draining_ ? now_ : from_time(sc_core::sc_time_stamp()); }

  /// Calls `(object->*Method)()` at `time`, or in this instant if that has passed. The call is
  /// never made from within `at`.
  template <auto Method, class Object>
  void at(picoseconds time, Object* object) {
    push(
        time, [](void* self, std::uint64_t) { (static_cast<Object*>(self)->*Method)(); }, object,
        0);
  }

  /// The same with one argument: an integer or a pointer.
  template <auto Method, class Object, class Argument>
  void at(picoseconds time, Object* object, Argument argument) {
    static_assert(std::is_scalar_v<Argument>);
    const auto invoke = [](void* self, std::uint64_t word) {
      Argument value;
      std::memcpy(&value, &word, sizeof(Argument[1]));
      (static_cast<Object*>(self)->*Method)(value);
    };
    std::uint64_t word = 0;
    std::memcpy(&word, &argument, sizeof(Argument[1]));
    push(time, invoke, object, word);
  }

  /// For a simulation with no other process: makes each call without waiting for the kernel, whose
  /// time then lags `now()` until none is left. That saves up to a tenth of the host's time.
  void run_ahead() { runs_ahead_ = true; }

  /// Whether no call is pending.
  bool idle() const { return calls_.empty(); }
  /// Notified when the last pending call has been made.
  const sc_core::sc_event& went_idle() const { return went_idle_; }

  /// The period of a clock. One that the kernel's time resolution cannot hold is an error.
  picoseconds period(double clock_mhz) const;

  /// Conversions, which round up.
  sc_core::sc_time to_time(picoseconds span) const {
    if (span == 0) return {};
    return sc_core::sc_time::from_value(ps_per_unit_ == 1 ? span * units_per_ps_
                                                          : ceil_div(span, ps_per_unit_));
  }
  picoseconds from_time(const sc_core::sc_time& span) const {
    const std::uint64_t units = span.value();
    return units_per_ps_ == 1 ? units * ps_per_unit_ : ceil_div(units, units_per_ps_);
  }

private:
  void push(picoseconds time, call_queue::callback function, void* object, std::uint64_t word) {
    if (draining_) {
      calls_.push(time > now_ ? time : now_, function, object, word);
    } else {
      push_from_outside(time, function, object, word);
    }
  }
  void push_from_outside(picoseconds time, call_queue::callback function, void* object,
                         std::uint64_t word);
  void drain();

  call_queue calls_;
  sc_core::sc_event wake_{"wake"};
  sc_core::sc_event went_idle_{"went_idle"};
  picoseconds now_ = 0;
  bool draining_ = false;
  bool runs_ahead_ = false;
  std::uint64_t units_per_ps_ = 1;  ///< Of the kernel's resolution; one of these two is 1.
  picoseconds ps_per_unit_ = 1;
};

}  // namespace tessera
