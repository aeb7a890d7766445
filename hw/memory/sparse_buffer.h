#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <tessera/operators/core/units.h>

namespace tessera {

/// Bytes that take the host's memory only where they are used, until a quarter of them are. Then
/// they move to huge pages. They are not on the heap, which may be on huge pages from the start.
class sparse_buffer {
public:
  static constexpr std::uint64_t chunk_bytes = 64 * kibibyte;
  static constexpr std::uint64_t most_bytes = 4 * mebibyte;

  /// `size_bytes` is a power of two, from `chunk_bytes` to `most_bytes`.
  explicit sparse_buffer(std::uint64_t size_bytes);

  std::byte* data() const { return bytes_.get(); }
  /// Says that the bytes from `begin` to `end` are about to be written. It is only a hint.
  void claim(std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t chunk = begin / chunk_bytes; chunk * chunk_bytes < end; ++chunk) {
      if (!claimed_[chunk]) claim_chunk(chunk);
    }
  }

private:
  struct unmapper {
    std::uint64_t size_bytes;
    void operator()(std::byte* first) const;
  };

  void claim_chunk(std::uint64_t chunk);

  std::unique_ptr<std::byte, unmapper> bytes_;
  std::bitset<most_bytes / chunk_bytes> claimed_;
};

}  // namespace tessera
