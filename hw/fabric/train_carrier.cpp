#include <algorithm>
#include <optional>
#include <utility>

#include <tessera/hw/fabric/carrier.h>
#include <tessera/hw/fabric/route_tree.h>
#include <tessera/hw/fabric/train_buffer.h>

namespace tessera {
namespace {

/// The routers of `router_carrier`, with a train of packets in the place of a packet. A train books
/// link after link in one call, and stops only in a buffer that others have yet to leave, or before
/// one that is full. The time of its hops is added when it arrives.
class train_carrier final : public carrier {
public:
  train_carrier(wires& net, shipment_receiver& receiver, scheduler& events);

  void send(shipment& load, picoseconds at) override;

private:
  static constexpr std::uint32_t none = route_step::none;

  struct link_state {
    train_buffer* last_from = nullptr;  ///< Where the last train came from,
    picoseconds last_each = 0;          ///< and the time of one of its packets.
    std::optional<topology::side> towards;
    bool wraps = false;
  };

  std::uint32_t plan_route(train& moving);
  void warm(const train::hop& step) const;
  void enter(train* moving);
  void halt(train& moving, train_buffer& here, std::uint32_t branch, picoseconds gone_at);
  void look(train_buffer* here);
  void look_later(train_buffer& here);
  void settle();
  void serve(train_buffer& here);
  void take_branch(train_buffer& from);
  picoseconds cross(train& moving, std::uint32_t link, train_buffer& from);
  picoseconds arrival_at(const train& moving, std::uint32_t port) const;
  void reach_exit(train& moving);
  void deliver(train* moving);

  wires& net_;
  shipment_receiver& receiver_;
  scheduler& events_;
  route_tracer tracer_;
  std::uint32_t channels_;  ///< Before any wrap.
  std::uint32_t a_link_;    ///< Buffers at the end of each link.
  std::vector<link_state> links_;
  std::vector<train_buffer> buffers_;
  std::vector<train_buffer> sources_;  ///< The blocks' own queues.
  std::vector<train_buffer*> unsettled_;
  picoseconds now_ = 0;  ///< While trains move.
  recycler<train> trains_;
  recycler<train_stop> stops_;
};

train_carrier::train_carrier(wires& net, shipment_receiver& receiver, scheduler& events)
    : net_(net),
      receiver_(receiver),
      events_(events),
      tracer_(net.shape, true, net.config.multicast),
      channels_(net.channels()),
      a_link_(channels_ * (net.config.torus ? 2 : 1)),
      links_(net.links.size()),
      buffers_(net.links.size() * a_link_),
      sources_(std::size_t{net.shape.networks()} * net.shape.ports() * 2) {
  for (const topology::link_ends& ends : net.shape.all_links()) {
    links_[ends.link].towards = ends.towards;
    links_[ends.link].wraps = ends.towards && net.shape.wraps(ends.from, *ends.towards);
    for (std::uint32_t channel = 0; channel < a_link_; ++channel) {
      train_buffer& each = buffers_[std::size_t{ends.link} * a_link_ + channel];
      each.size_bytes = net.buffer_bytes(ends, 1);
      each.past_wrap = channel >= channels_;
    }
  }
}

void train_carrier::send(shipment& load, picoseconds at) {
  now_ = events_.now();
  train& moving = trains_.take();
  moving.load = &load;
  moving.cost = net_.cost_of(load);
  moving.packets = load.span->accesses.count();
  moving.ready_at = moving.head_at = std::max(at, now_);
  moving.tail_at = moving.ready_at + load.span->lag;
  moving.exits_left = load.to.size();
  // One that is all but ready is not worth a call of its own.
  if (at > now_ + moving.cost.each) return events_.at<&train_carrier::enter>(at, this, &moving);
  enter(&moving);
}

void train_carrier::enter(train* moving) {
  now_ = events_.now();
  const shipment& load = *moving->load;
  const std::size_t port = std::size_t{load.network} * net_.shape.ports() + load.from;
  halt(*moving, sources_[2 * port + (load.is_response ? 1 : 0)], plan_route(*moving), now_);
  settle();
}

/// Gives the first hop out of the source.
std::uint32_t train_carrier::plan_route(train& moving) {
  const shipment& load = *moving.load;
  train_buffer* const buffers = &buffers_[net_.channel_of(load)];
  std::vector<train::hop>& hops = moving.hops;
  hops.clear();
  std::uint32_t first = none;
  for (const auto [link, parent] : tracer_.trace(load.network, load.from, load.to)) {
    train_buffer* into = buffers + std::size_t{link} * a_link_;
    if (a_link_ != channels_ && parent != none) {
      const bool goes_on = links_[hops[parent].link].towards == links_[link].towards;
      if (links_[link].wraps || (goes_on && hops[parent].into->past_wrap)) into += channels_;
    }
    const std::uint32_t sibling =
        std::exchange(parent == none ? first : hops[parent].first_branch, hops.size());
    hops.push_back({into, link, none, sibling});
    warm(hops.back());
  }
  return first;
}

/// Brings what a hop reads into the host's cache, so that a route's misses overlap.
inline void train_carrier::warm(const train::hop& step) const {
  __builtin_prefetch(step.into);
  __builtin_prefetch(&step.into->is_blocked);
  __builtin_prefetch(&links_[step.link]);
  __builtin_prefetch(&net_.links[step.link]);
  __builtin_prefetch(&net_.links[step.link].bytes);
}

inline void train_carrier::halt(train& moving, train_buffer& here, std::uint32_t branch,
                                picoseconds gone_at) {
  if (here.stops.empty()) unsettled_.push_back(&here);
  train_stop& stop = stops_.take() = {.owner = &moving, .gone_at = gone_at};
  stop.head_for(branch);
  here.stops.push(stop);
  here.stopped_bytes += moving.cost.bytes;
}

void train_carrier::look(train_buffer* here) {
  now_ = events_.now();
  if (here->look_at != now_) return;  // An earlier look took this one's place.
  here->look_at = never;
  serve(*here);
  settle();
}

inline void train_carrier::look_later(train_buffer& here) {
  picoseconds at = here.stops.empty() || here.is_blocked ? never : here.clear_at;
  if (!here.blocked.empty()) at = std::min(at, here.room_at());
  if (at >= here.look_at) return;
  at = now_ + round_up(at - std::min(at, now_), net_.period);
  if (at == here.look_at) return;
  here.look_at = at;
  events_.at<&train_carrier::look>(at, this, &here);
}

inline void train_carrier::settle() {
  while (!unsettled_.empty()) {
    train_buffer& here = *unsettled_.back();
    unsettled_.pop_back();
    serve(here);
  }
}

/// Sends on the trains of a buffer until one has to wait, and lets in those that now have room.
void train_carrier::serve(train_buffer& here) {
  while (!here.stops.empty() && !here.is_blocked && (here.clear_at <= now_ || here.is_forking)) {
    const train_stop& first = here.stops.front();
    first.warm();
    if (train_buffer& wanted = *first.wanted; wanted.admits(now_)) {
      take_branch(here);
    } else {
      here.is_blocked = true;
      wanted.blocked.push(here);
      look_later(wanted);
    }
  }
  while (!here.blocked.empty() && here.has_room(now_)) {
    train_buffer& before = here.blocked.pop();
    before.is_blocked = false;
    unsettled_.push_back(&before);
    take_branch(before);
  }
  look_later(here);
}

/// Takes a buffer's first train over its next link, and on while it need not stop.
void train_carrier::take_branch(train_buffer& from) {
  train_stop& first = from.stops.front();
  train& moving = *first.owner;
  const train::hop* step = first.branch;
  picoseconds gone_at = std::max(first.gone_at, cross(moving, step->link, from));
  from.is_forking = step->next_branch != none;
  if (from.is_forking) {
    first.head_for(step->next_branch);
    first.gone_at = gone_at;
  } else {
    from.stopped_bytes -= moving.cost.bytes;
    from.note_leaving(moving.cost, gone_at);
    stops_.give_back(from.stops.pop());
  }
  while (step->first_branch != none) {
    train_buffer& here = *step->into;
    const train::hop& next = moving.hops[step->first_branch];
    if (next.next_branch != none || !here.stops.empty() || here.clear_at > now_ ||
        !next.into->admits(now_)) {
      return halt(moving, here, step->first_branch, gone_at);
    }
    gone_at = std::max(gone_at, cross(moving, next.link, here));
    here.note_leaving(moving.cost, gone_at);
    step = &next;
  }
  reach_exit(moving);
}

/// Books a link, and gives the time at which the train's last packet takes it. Inputs take turns
/// packet by packet, so a train waits for no more of another's packets than it has itself, and
/// holds up the other's buffer in return. Its tail keeps its turn, so no link is overdrawn.
inline picoseconds train_carrier::cross(train& moving, std::uint32_t link, train_buffer& from) {
  const wires::cost& cost = moving.cost;
  wires::link& wire = net_.links[link];
  link_state& state = links_[link];
  wire.bytes += cost.bytes;
  const picoseconds turn_at = wire.time.queue(now_, cost.work);
  picoseconds start = turn_at;
  if (turn_at > now_ && state.last_from != &from && state.last_from != nullptr) {
    start = std::min(turn_at, now_ + moving.packets * state.last_each);
    state.last_from->hold_up(cost.work, now_);
  }
  state.last_from = &from;
  state.last_each = cost.each;
  const picoseconds behind_long = moving.ready_at + wire.time.standing(now_);
  moving.head_at = std::max({moving.head_at, start, behind_long});
  moving.tail_at = std::max(moving.tail_at, std::max(turn_at, behind_long) + cost.work - cost.each);
  return start + cost.work - cost.each;
}

picoseconds train_carrier::arrival_at(const train& moving, std::uint32_t port) const {
  const shipment& load = *moving.load;
  const picoseconds whole = moving.head_at - moving.ready_at + moving.cost.each;
  return moving.ready_at + round_up(whole, net_.period) - net_.period +
         net_.latency(load.network, load.from, port);
}

/// One call delivers a multicast. A load's reaches all its ports with the furthest, which is all
/// that its PE sees. Each receiver of a store answers at its own time.
void train_carrier::reach_exit(train& moving) {
  if (--moving.exits_left != 0) return;
  const shipment& load = *moving.load;
  picoseconds at = load.is_response ? 0 : never;
  for (const std::uint32_t port : load.to) {
    const picoseconds there = arrival_at(moving, port);
    at = load.is_response ? std::max(at, there) : std::min(at, there);
  }
  events_.at<&train_carrier::deliver>(at, this, &moving);
}

void train_carrier::deliver(train* moving) {
  const picoseconds now = events_.now();
  shipment& load = *moving->load;
  load.span->note_wait(moving->head_at - moving->ready_at, limit::link);
  const std::size_t count = load.to.size();
  const bool is_staggered = count > 1 && !load.is_response;
  picoseconds taken_at = now;
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t port = load.to[index];
    load.span->lag = moving->tail_at - moving->head_at;
    taken_at = receiver_.on_arrival(load, port, is_staggered ? arrival_at(*moving, port) : now);
  }
  if (count == 1 && taken_at > now) moving->hops.back().into->note_leaving(moving->cost, taken_at);
  trains_.give_back(*moving);
}

}  // namespace

std::unique_ptr<carrier> make_train_carrier(wires& net, shipment_receiver& receiver,
                                            scheduler& events) {
  return std::make_unique<train_carrier>(net, receiver, events);
}

}  // namespace tessera
