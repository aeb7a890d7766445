#include <algorithm>

#include <tessera/hw/memory/written_bytes.h>

namespace tessera {
namespace {

constexpr std::uint64_t all = ~std::uint64_t{0};

/// Calls `visit(word, mask)` for the bits [first, first + count) of a bit array.
template <class Visit>
void for_each_word(std::uint64_t first, std::uint64_t count, const Visit& visit) {
  const std::uint64_t last = first + count - 1;
  std::uint64_t mask = all << (first % 64);
  for (std::uint64_t word = first / 64; word < last / 64; ++word, mask = all) visit(word, mask);
  visit(last / 64, mask & (all >> (63 - last % 64)));
}

}  // namespace

written_bytes::written_bytes(std::uint64_t size_bytes)
    : full_(ceil_div(size_bytes, block_bytes)), partial_(full_.size()) {}

/// Calls `visit(block, runs that touch it)` for each block that has some and is not yet full.
template <class Visit>
void written_bytes::for_each_open_block(const run_series& runs, const Visit& visit) const {
  const std::uint64_t stride = std::max<std::uint64_t>(runs.stride_bytes, 1);
  const auto starting_before = [&](std::uint64_t at) {
    return at <= runs.address ? 0 : std::min(runs.count, ceil_div(at - runs.address, stride));
  };
  for (std::uint64_t block = runs.address / block_bytes; block * block_bytes < runs.end();
       ++block) {
    if (full_[block]) continue;
    const std::uint64_t begin = block * block_bytes;
    const std::uint64_t first = starting_before(begin + 1 - std::min(begin + 1, runs.run_bytes));
    const std::uint64_t count = starting_before(begin + block_bytes) - first;
    if (count != 0) visit(block, {runs.start_of(first), runs.run_bytes, count, runs.stride_bytes});
  }
}

/// Calls `visit(word, mask)` for the bits of `runs` among those of `block`.
template <class Visit>
void written_bytes::for_each_word_in(std::uint64_t block, run_series runs, const Visit& visit) {
  const std::uint64_t begin = block * block_bytes;
  for (std::uint64_t run = 0; run < runs.count; ++run) {
    const std::uint64_t first = std::max(runs.start_of(run), begin);
    const std::uint64_t end = std::min(runs.start_of(run) + runs.run_bytes, begin + block_bytes);
    for_each_word(first - begin, end - first, visit);
  }
}

void written_bytes::mark(const run_series& runs) {
  for_each_open_block(runs, [&](std::uint64_t block, const run_series& part) {
    if (part.address > block * block_bytes ||
        part.address + part.run_bytes < (block + 1) * block_bytes) {
      if (!partial_[block]) partial_[block] = std::make_unique<block_bits>();
      block_bits& bits = *partial_[block];
      for_each_word_in(block, part,
                       [&](std::uint64_t word, std::uint64_t mask) { bits[word] |= mask; });
      // Blocks mostly fill upwards, so their last words settle it soonest.
      if (!std::all_of(bits.rbegin(), bits.rend(), [](auto word) { return word == all; })) return;
    }
    full_[block] = true;
    partial_[block].reset();
  });
}

bool written_bytes::holds(const run_series& runs) const {
  std::uint64_t missing = 0;
  for_each_open_block(runs, [&](std::uint64_t block, const run_series& part) {
    if (!partial_[block]) return void(missing = all);
    const block_bits& bits = *partial_[block];
    for_each_word_in(block, part, [&](std::uint64_t word, std::uint64_t mask) {
      missing |= mask & ~bits[word];
    });
  });
  return missing == 0;
}

}  // namespace tessera
