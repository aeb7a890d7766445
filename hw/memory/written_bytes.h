#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include <tessera/tlm/burst.h>

namespace tessera {

/// Which bytes of a stretch of memory have been written. Runs are at offsets within it.
class written_bytes {
public:
  explicit written_bytes(std::uint64_t size_bytes);

  void mark(const run_series& runs);
  bool holds(const run_series& runs) const;

private:
  static constexpr std::uint64_t block_bytes = 4 * kibibyte;
  using block_bits = std::array<std::uint64_t, block_bytes / 64>;

  template <class Visit>
  void for_each_open_block(const run_series& runs, const Visit& visit) const;
  template <class Visit>
  static void for_each_word_in(std::uint64_t block, run_series runs, const Visit& visit);

  std::vector<bool> full_;
  std::vector<std::unique_ptr<block_bits>> partial_;  ///< A bit a byte, while a block is filling.
};

}  // namespace tessera
