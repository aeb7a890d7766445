#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <tessera/hw/fabric/carrier.h>
#include <tessera/tlm/recycler.h>

namespace tessera {

struct train_buffer;

/// The packets of one shipment, which move through the routers as one.
struct train {
  /// A link of its route. Branches are indices of other hops, or `route_step::none`.
  struct hop {
    train_buffer* into;
    std::uint32_t link;
    std::uint32_t first_branch;  ///< Out of `into`; none for an exit.
    std::uint32_t next_branch;   ///< Out of the same buffer as this.
  };

  shipment* load;
  wires::cost cost;
  std::uint64_t packets;
  picoseconds ready_at;
  picoseconds head_at;  ///< The latest time at which its first packet takes a link, so far,
  picoseconds tail_at;  ///< and the same for its last.
  std::size_t exits_left;
  std::vector<hop> hops;
};

/// A train, or a multicast's copy of it, that has stopped in a buffer.
struct train_stop {
  train* owner;
  const train::hop* branch;  ///< The hop that it takes next,
  train_buffer* wanted;      ///< and where that leads.
  picoseconds gone_at;       ///< Its last packet leaves no sooner.
  train_stop* next;

  void head_for(std::uint32_t hop) {
    branch = &owner->hops[hop];
    wanted = branch->into;
  }
  /// Brings its train into the host's cache.
  void warm() const {
    __builtin_prefetch(owner);
    __builtin_prefetch(&owner->hops);
    __builtin_prefetch(branch);
  }
};

/// A router's buffer at the fast grain. It takes a whole train as soon as it has any room.
struct train_buffer {
  linked_queue<train_stop> stops;
  linked_queue<train_buffer> blocked;  ///< Those whose first train waits for room here, in turn.
  picoseconds clear_at = 0;            ///< When the train before `stops` is gone.
  picoseconds leaving_work = 0;        ///< Of that train.
  std::uint64_t leaving_bytes = 0;
  std::uint64_t stopped_bytes = 0;
  std::uint64_t size_bytes = 0;
  picoseconds look_at = never;
  train_buffer* next = nullptr;
  bool is_blocked = false;
  bool is_forking = false;  ///< Its first train has taken some of its branches.
  bool past_wrap = false;

  void note_leaving(const wires::cost& cost, picoseconds gone_at) {
    clear_at = std::max(clear_at, gone_at);
    leaving_work = cost.work;
    leaving_bytes = cost.bytes;
  }
  /// The train that is leaving has to share its link with one that takes `work`.
  void hold_up(picoseconds work, picoseconds now) {
    if (clear_at > now) clear_at += std::min(work, clear_at - now);
  }

  /// The train that is leaving gives up its room at the pace of the link.
  picoseconds room_at() const {
    if (stopped_bytes >= size_bytes) return never;
    const std::uint64_t free_bytes = size_bytes - stopped_bytes;
    if (leaving_bytes < free_bytes) return 0;
    const double share = static_cast<double>(free_bytes) / static_cast<double>(leaving_bytes);
    const auto lead = static_cast<picoseconds>(share * static_cast<double>(leaving_work));
    return clear_at - std::min(clear_at, lead);
  }
  bool has_room(picoseconds now) const {
    return clear_at <= now ? stopped_bytes < size_bytes : room_at() <= now;
  }
  bool admits(picoseconds now) const { return blocked.empty() && has_room(now); }
};

}  // namespace tessera
