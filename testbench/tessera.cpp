#include <memory>
#include <new>

#include <sys/resource.h>

#include <tessera/operators/core/host_memory.h>
#include <tessera/operators/core/units.h>
#include <tessera/testbench/program/main.h>

namespace {

/// tcmalloc keeps a block that is freed, and cuts the next ones from it. So this puts the start of
/// the heap on huge pages, and takes no memory until that is used. It does take address space.
void prepare_heap() {
  constexpr std::size_t size = 256 * tessera::mebibyte;
  rlimit address_space{};
  if (::getrlimit(RLIMIT_AS, &address_space) != 0 || address_space.rlim_cur < 16 * size) return;
  const std::unique_ptr<std::byte[]> block(new (std::nothrow) std::byte[size]);
  if (block) tessera::prefer_huge_pages({block.get(), size});
}

}  // namespace

int main(int argc, char** argv) {
  prepare_heap();
  return tessera::main(argc, argv);
}
