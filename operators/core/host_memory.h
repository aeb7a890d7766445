#pragma once

#include <cstddef>
#include <span>

// Hints to the host's kernel. They change no byte, and do nothing where it does not take them.
namespace tessera {

/// Asks for the memory under `bytes` in one call, which is quicker than a fault for each page.
void claim_host_memory(std::span<std::byte> bytes);

/// The processor keeps far more memory in reach on huge pages, but each is taken whole at its first
/// touch. The first two hold for pages that are yet to be touched.
void prefer_huge_pages(std::span<std::byte> bytes);
void avoid_huge_pages(std::span<std::byte> bytes);
void move_to_huge_pages(std::span<std::byte> bytes);

}  // namespace tessera
