#pragma once

#include <functional>
#include <span>

#include <tessera/hw/memory/host_bytes.h>
#include <tessera/operators/program/pieces.h>

namespace tessera {

/// A piece's far end in the chip's address space, given the chip's number for each PE.
std::uint64_t address_of(const piece& part, std::span<const std::uint32_t> pe_numbers);

/// An error unless `bytes` can carry values.
void require_values(const buffer_bytes& bytes);

/// Untimed access to the bytes of a pattern at an address, packed in the pattern's order.
using debug_reader =
    std::function<void(std::uint64_t address, const stride_pattern&, std::span<std::byte>)>;
using debug_writer =
    std::function<void(std::uint64_t address, const stride_pattern&, const host_bytes&)>;

/// Move a view's elements, packed and row-major, from or to wherever its tensor lives. `owner`
/// is that of `host_bytes`.
void read_view(const piece_finder& home, const view& part,
               std::span<const std::uint32_t> pe_numbers, const debug_reader& read,
               std::span<std::byte> into);
void write_view(const piece_finder& home, const view& part,
                std::span<const std::uint32_t> pe_numbers, const debug_writer& write,
                std::span<const std::byte> from, const std::shared_ptr<const void>& owner = {});

}  // namespace tessera
