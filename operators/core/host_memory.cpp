#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

#include <tessera/operators/core/host_memory.h>

namespace tessera {

void claim_host_memory(std::span<std::byte> bytes) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(bytes.data()) % ::getpagesize();
  ::madvise(bytes.data() - into_page, into_page + bytes.size(), MADV_POPULATE_WRITE);
}

}  // namespace tessera
