#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <tessera/operators/tensor/stride_pattern.h>

namespace tessera {

/// Bytes outside the chip that are to go into it, in the order of a pattern.
struct host_bytes {
  const std::byte* first;
  stride_pattern pattern;
  /// If set, it keeps them alive and they never change, so a memory may share them.
  std::shared_ptr<const void> owner = {};

  /// Packs as many as `to` holds, after skipping `skipped`.
  void copy(std::uint64_t skipped, std::span<std::byte> to) const;
};

}  // namespace tessera
