#pragma once

#include <cstddef>
#include <span>

namespace tessera {

/// Asks the host for the memory under `bytes` in one call, which is quicker than a fault for each
/// of its pages. It is only a hint, and changes none of them.
void claim_host_memory(std::span<std::byte> bytes);

}  // namespace tessera
