#include <algorithm>
#include <bit>

#include <tessera/tlm/call_queue.h>

namespace tessera {

void call_queue::push(picoseconds time, callback function, void* object, std::uint64_t argument) {
  if ((time >> slot_bits) - present_slot_ >= slot_count - 64) {
    distant_.push({time, arrivals_++, {function, object, argument}});
    return;
  }
  const std::size_t index = (time >> slot_bits) % slot_count;
  entry& added = entries_.take();
  added.time = time;
  added.action = {function, object, argument};
  linked_queue<entry>& slot = slots_[index];
  if (slot.empty()) {
    used_slots_[index / 64] |= std::uint64_t{1} << (index % 64);
    used_words_ |= std::uint64_t{1} << (index / 64);
    slot.push(added);
  } else if (slot.back().time <= time) {
    slot.push(added);
  } else {
    entry* before = nullptr;
    for (entry* each = &slot.front(); each->time <= time; each = each->next) before = each;
    slot.insert_after(before, added);
  }
}

// The wheel is never filled to its last word, so the present word holds nothing of the next turn.
std::size_t call_queue::first_used_slot() const {
  const int present_word = static_cast<int>(present_slot_ / 64 % 64);
  const std::size_t word =
      (present_word + std::countr_zero(std::rotr(used_words_, present_word))) % 64;
  return word * 64 + std::countr_zero(used_slots_[word]);
}

/// Brings into the host's cache what a call will need, while the one before it runs. Its argument
/// is mostly a pointer, and a prefetch of any other number does nothing.
inline void call_queue::entry::warm() const {
  __builtin_prefetch(action.object);
  __builtin_prefetch(std::bit_cast<const void*>(action.argument));
  __builtin_prefetch(std::bit_cast<const void*>(action.argument + 64));
  __builtin_prefetch(next);
}

void call_queue::run_slot(std::size_t index, picoseconds time) {
  linked_queue<entry>& slot = slots_[index];
  while (!slot.empty() && slot.front().time == time) {
    entry& first = slot.pop();
    if (slot.empty()) {
      used_slots_[index / 64] &= ~(std::uint64_t{1} << (index % 64));
      if (used_slots_[index / 64] == 0) used_words_ &= ~(std::uint64_t{1} << (index / 64));
    }
    const call action = first.action;
    entries_.give_back(first);
    if (used_words_ != 0) slots_[first_used_slot()].front().warm();
    action.function(action.object, action.argument);
  }
}

picoseconds call_queue::run_until(picoseconds time) {
  while (!empty()) {
    const std::size_t index = used_words_ != 0 ? first_used_slot() : 0;
    const picoseconds near = used_words_ != 0 ? slots_[index].front().time : never;
    const picoseconds far = distant_.empty() ? never : distant_.top().time;
    const picoseconds next = std::min(near, far);
    if (next > time) return next;
    present_slot_ = next >> slot_bits;
    // Of two calls at one time, the distant one was asked for first.
    if (far <= near) {
      const call action = distant_.top().action;
      distant_.pop();
      action.function(action.object, action.argument);
    } else {
      run_slot(index, near);
    }
  }
  return never;
}

}  // namespace tessera
