#include <tessera/hw/memory/host_bytes.h>
#include <tessera/operators/tensor/copy_runs.h>
#include <tessera/tlm/burst.h>

namespace tessera {

void host_bytes::copy(std::uint64_t skipped, std::span<std::byte> to) const {
  for_each_piece(0, {.pattern = &pattern, .first_byte = skipped, .bytes = to.size()},
                 [&](const run_series& runs, std::uint64_t position) {
                   copy_runs(&to[position], runs.run_bytes, first + runs.address, runs.stride_bytes,
                             runs.run_bytes, runs.count);
                 });
}

}  // namespace tessera
