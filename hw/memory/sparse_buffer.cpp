#include <new>

#include <sys/mman.h>

#include <tessera/hw/memory/sparse_buffer.h>
#include <tessera/operators/core/host_memory.h>

namespace tessera {

sparse_buffer::sparse_buffer(std::uint64_t size_bytes) : bytes_(nullptr, {size_bytes}) {
  void* const first =
      ::mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (first == MAP_FAILED) throw std::bad_alloc();
  bytes_.reset(static_cast<std::byte*>(first));
  avoid_huge_pages({data(), size_bytes});
}

void sparse_buffer::unmapper::operator()(std::byte* first) const {
  ::munmap(first, size_bytes);
}

void sparse_buffer::claim_chunk(std::uint64_t chunk) {
  claimed_.set(chunk);
  const std::span whole(data(), bytes_.get_deleter().size_bytes);
  if (4 * claimed_.count() * chunk_bytes == whole.size()) move_to_huge_pages(whole);
  claim_host_memory(whole.subspan(chunk * chunk_bytes, chunk_bytes));
}

}  // namespace tessera
