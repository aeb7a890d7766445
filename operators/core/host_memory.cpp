#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

#include <tessera/operators/core/host_memory.h>

namespace tessera {
namespace {

constexpr int collapse = 25;  // Linux's MADV_COLLAPSE, which is newer than Debian's C library.

void advise(std::span<std::byte> bytes, int advice) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(bytes.data()) % ::getpagesize();
  ::madvise(bytes.data() - into_page, into_page + bytes.size(), advice);
}

}  // namespace

void claim_host_memory(std::span<std::byte> bytes) {
  advise(bytes, MADV_POPULATE_WRITE);
}

void prefer_huge_pages(std::span<std::byte> bytes) {
  advise(bytes, MADV_HUGEPAGE);
}

void avoid_huge_pages(std::span<std::byte> bytes) {
  advise(bytes, MADV_NOHUGEPAGE);
}

void move_to_huge_pages(std::span<std::byte> bytes) {
  prefer_huge_pages(bytes);
  advise(bytes, collapse);
}

}  // namespace tessera
