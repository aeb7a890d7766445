#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <queue>
#include <vector>

#include <tessera/operators/core/units.h>
#include <tessera/tlm/recycler.h>

namespace tessera {

inline constexpr picoseconds never = std::numeric_limits<picoseconds>::max();

/// Calls in order of time, then of arrival: a timing wheel for the next two microseconds, and a
/// heap for what lies beyond.
class call_queue {
public:
  using callback = void (*)(void* object, std::uint64_t argument);

  /// `time` is no earlier than that of the last `run_until`.
  void push(picoseconds time, callback function, void* object, std::uint64_t argument);
  /// Makes every call that is due by `time`, and gives the time of the next, or `never`.
  picoseconds run_until(picoseconds time);
  bool empty() const { return used_words_ == 0 && distant_.empty(); }

private:
  static constexpr unsigned slot_bits = 9;  ///< A slot spans 512 ps.
  static constexpr std::size_t slot_count = 64 * 64;

  struct call {
    callback function;
    void* object;
    std::uint64_t argument;
  };
  struct entry {
    picoseconds time;
    call action;
    entry* next;

    void warm() const;
  };
  struct distant_entry {
    picoseconds time;
    std::uint64_t arrival;
    call action;
    bool operator<(const distant_entry& other) const {
      return time != other.time ? time > other.time : arrival > other.arrival;
    }
  };

  std::size_t first_used_slot() const;
  void run_slot(std::size_t index, picoseconds time);

  std::vector<linked_queue<entry>> slots_{slot_count};
  std::array<std::uint64_t, 64> used_slots_ = {};  ///< A bit for each slot,
  std::uint64_t used_words_ = 0;                   ///< and one for each word of those.
  std::uint64_t present_slot_ = 0;                 ///< Counted from time 0.
  recycler<entry> entries_;
  std::priority_queue<distant_entry> distant_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace tessera
