#include <tessera/hw/config/address_map.h>
#include <tessera/hw/pe/view_access.h>
#include <tessera/operators/core/error.h>
#include <tessera/operators/tensor/copy_runs.h>
#include <tessera/tlm/burst.h>

namespace tessera {
namespace {

std::vector<piece> pieces_of(const piece_finder& home, const view& part) {
  std::vector<piece> pieces;
  home.find(part, {0, 0, row_major_strides(part.shape)}, pieces);
  for (const piece& each : pieces) require_values(each.near);
  return pieces;
}

}  // namespace

std::uint64_t address_of(const piece& part, std::span<const std::uint32_t> pe_numbers) {
  if (part.in_shard == nullptr) return part.address;
  return sram_address(pe_numbers[part.in_shard->pe], part.address);
}

void require_values(const buffer_bytes& bytes) {
  if (bytes.holds_values) return;
  fail("a block that starts within a byte, or is larger than the SRAM, cannot carry values");
}

void read_view(const piece_finder& home, const view& part,
               std::span<const std::uint32_t> pe_numbers, const debug_reader& read,
               std::span<std::byte> into) {
  std::vector<std::byte> stream;
  for (const piece& each : pieces_of(home, part)) {
    stream.resize(each.far.bytes());
    read(address_of(each, pe_numbers), each.far, stream);
    const burst whole{.pattern = &each.near.pattern, .bytes = stream.size()};
    for_each_piece(each.near.offset, whole, [&](const run_series& runs, std::uint64_t position) {
      copy_runs(&into[runs.address], runs.stride_bytes, &stream[position], runs.run_bytes,
                runs.run_bytes, runs.count);
    });
  }
}

void write_view(const piece_finder& home, const view& part,
                std::span<const std::uint32_t> pe_numbers, const debug_writer& write,
                std::span<const std::byte> from, const std::shared_ptr<const void>& owner) {
  for (const piece& each : pieces_of(home, part)) {
    write(address_of(each, pe_numbers), each.far,
          {from.data() + each.near.offset, each.near.pattern, owner});
  }
}

}  // namespace tessera
