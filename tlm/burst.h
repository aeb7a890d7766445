#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <tessera/operators/core/units.h>
#include <tessera/operators/tensor/stride_pattern.h>
#include <tessera/traces/result/limit.h>

namespace tessera {

class burst_timing;

/// The accesses of a burst by size: whole ones, and the short ones that end its runs.
struct access_mix {
  std::uint64_t whole = 0;
  std::uint64_t whole_bytes = 0;
  std::uint64_t cut = 0;
  std::uint64_t cut_bytes = 0;

  std::uint64_t count() const { return whole + cut; }
  std::uint64_t bytes() const { return whole * whole_bytes + cut * cut_bytes; }

  /// The sum over the accesses of `cost(bytes)`.
  template <class Cost>
  std::uint64_t sum(Cost&& cost) const {
    return (whole != 0 ? whole * cost(whole_bytes) : 0) + (cut != 0 ? cut * cost(cut_bytes) : 0);
  }
};

/// How a memory's pages go round its channels.
struct interleaving {
  std::uint64_t base_address = 0;
  std::uint64_t page_bytes = 1;
  std::uint64_t channels = 1;

  std::uint64_t channel_of(std::uint64_t address) const {
    return channels == 1 ? 0 : (address - base_address) / page_bytes % channels;
  }
};

/// Where else a multicast puts its bytes: at the same place in the SRAM of each of `pes`.
struct multicast {
  std::span<const std::uint32_t> pes;
  std::uint64_t sram_offset = 0;
  const stride_pattern* pattern = nullptr;
};

/// The accesses of a burst that are for one tile's SRAM.
struct tile_share {
  std::uint32_t pe;
  access_mix accesses;
};

/// Whoever wants to know when its request has begun to enter a fabric.
class departure_listener {
public:
  /// `at` is now or later. It may be called from within the call that sent the request.
  virtual void on_departure(picoseconds at) = 0;

protected:
  ~departure_listener() = default;
};

/// What makes a generic payload many accesses. It names a stretch of a pattern that starts at the
/// payload's address. The data pointer, if not null, holds that stretch packed.
struct burst {
  const stride_pattern* pattern = nullptr;  ///< Null: one run. It outlives the transaction.
  std::uint64_t first_byte = 0;             ///< In the pattern's order.
  std::uint64_t bytes = 0;
  access_mix accesses;

  /// If set, only the accesses that start in `channel` are meant, and `accesses` counts those.
  const interleaving* stripe = nullptr;
  std::uint32_t channel = 0;
  /// If set, a read with no data that goes to these tiles, and not to the one that it addresses.
  const std::vector<tile_share>* tiles = nullptr;

  std::uint32_t overhead_bytes = 0;  ///< Of each packet.
  std::uint8_t network = 0;          ///< Of a fabric that has several; past the last, the last.
  bool is_linked = false;            ///< A multicast's packets share one reservation of their path,
  bool keeps_path = false;           ///< which its last packet leaves to the next multicast.
  const multicast* copies = nullptr;
  std::uint64_t copies_first_byte = 0;
  departure_listener* sender = nullptr;

  /// Gathers the time of the tail, as the burst books what it passes. Null: the transaction is
  /// one access, and waits its turn at each resource.
  burst_timing* timing = nullptr;
  picoseconds lag = 0;           ///< How far the last access of a train is behind its first.
  picoseconds longest_wait = 0;  ///< Of such an access,
  limit waited_for = limit::latency;
  picoseconds taken_at = 0;  ///< and when its target had room for it, if not on arrival.

  void note_wait(picoseconds wait, limit cause) {
    if (wait <= longest_wait) return;
    longest_wait = wait;
    waited_for = cause;
  }
};

/// The offset of a pattern's run from its first.
inline std::uint64_t offset_of_run(const stride_pattern& pattern, std::uint64_t run) {
  std::uint64_t offset = 0;
  for (const stride_pattern::level& level : pattern.levels) {
    if (run < level.count) return offset + run * level.stride_bytes;
    offset += run % level.count * level.stride_bytes;
    run /= level.count;
  }
  return offset;
}

/// Equal runs at equal steps.
struct run_series {
  std::uint64_t address;
  std::uint64_t run_bytes;
  std::uint64_t count = 1;
  std::uint64_t stride_bytes = 0;

  std::uint64_t start_of(std::uint64_t run) const { return address + run * stride_bytes; }
  /// Just past the last run.
  std::uint64_t end() const { return start_of(count - 1) + run_bytes; }
};

/// Calls `visit(run_series)` for the stretch that `span` names, in order, whatever its stripe.
template <class Visit>
void for_each_series(std::uint64_t address, const burst& span, Visit&& visit) {
  if (span.bytes == 0) return;
  if (span.pattern == nullptr || span.pattern->levels.empty()) {
    visit(run_series{address + span.first_byte, span.bytes});
    return;
  }
  const stride_pattern& pattern = *span.pattern;
  const stride_pattern::level inner = pattern.levels.front();
  std::uint64_t run = span.first_byte / pattern.run_bytes;
  std::uint64_t skip = span.first_byte % pattern.run_bytes;
  for (std::uint64_t left = span.bytes; left != 0; skip = 0) {
    run_series series{address + offset_of_run(pattern, run) + skip,
                      std::min(left, pattern.run_bytes - skip), 1, inner.stride_bytes};
    if (series.run_bytes == pattern.run_bytes) {
      series.count = std::min(left / pattern.run_bytes, inner.count - run % inner.count);
    }
    visit(series);
    run += series.count;
    left -= series.count * series.run_bytes;
  }
}

/// Calls `visit(run_series, position)` for the bytes that `span` means, honouring its stripe.
/// `position` counts from the start of the packed data.
template <class Visit>
void for_each_piece(std::uint64_t address, const burst& span, Visit&& visit) {
  std::uint64_t position = 0;
  for_each_series(address, span, [&](const run_series& series) {
    if (span.stripe == nullptr) {
      visit(series, position);
      position += series.count * series.run_bytes;
      return;
    }
    const interleaving& pages = *span.stripe;
    for (std::uint64_t run = 0; run < series.count; ++run) {
      std::uint64_t start = series.start_of(run);
      for (const std::uint64_t end = start + series.run_bytes; start < end;) {
        const std::uint64_t room =
            pages.page_bytes - (start - pages.base_address) % pages.page_bytes;
        const std::uint64_t bytes =
            std::min(end - start, round_up(room, span.accesses.whole_bytes));
        if (pages.channel_of(start) == span.channel) visit(run_series{start, bytes}, position);
        start += bytes;
        position += bytes;
      }
    }
  });
}

/// The lowest address of a stretch, and the one just past its highest; for a strided one, those of
/// its whole pattern.
struct address_range {
  std::uint64_t begin;
  std::uint64_t end;

  bool holds(const address_range& part) const {
    return begin <= part.begin && part.begin <= part.end && part.end <= end;
  }
};

inline address_range range_of(std::uint64_t address, const burst& span) {
  if (span.pattern != nullptr) return {address, address + span.pattern->extent_bytes()};
  return {address + span.first_byte, address + span.first_byte + span.bytes};
}

/// The channel of a burst that plainly has only one.
inline std::optional<std::uint32_t> only_channel(std::uint64_t address, const burst& span,
                                                 const interleaving& pages) {
  if (pages.channels == 1) return 0;
  if (span.stripe != nullptr) return span.channel;
  const address_range range = range_of(address, span);
  const std::uint64_t offset = range.begin - pages.base_address;
  const bool one_access = span.pattern == nullptr && span.accesses.count() == 1;
  if (!one_access && offset % pages.page_bytes + (range.end - range.begin) > pages.page_bytes) {
    return std::nullopt;
  }
  return offset / pages.page_bytes % pages.channels;
}

/// How a burst's accesses fall on the channels of a memory.
struct channel_shares {
  std::vector<access_mix> accesses;  ///< By channel.

  /// Takes time for the pages of one turn of the channels, however long the burst. It also tells
  /// the burst's timing how many accesses in a row go to one channel.
  void count(std::uint64_t address, const burst& span, const interleaving& pages);
};

}  // namespace tessera
