#include <algorithm>
#include <span>
#include <vector>

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tessera/hw/memory/sparse_buffer.h>

namespace tessera {
namespace {

constexpr std::uint64_t size_bytes = 2 * mebibyte;

std::uint64_t resident_bytes(const sparse_buffer& buffer) {
  std::vector<unsigned char> pages(size_bytes / ::getpagesize());
  EXPECT_EQ(::mincore(buffer.data(), size_bytes, pages.data()), 0);
  return std::ranges::count_if(pages, [](auto state) { return state & 1; }) * ::getpagesize();
}

std::span<std::byte> fill(sparse_buffer& buffer, std::uint64_t begin, std::uint64_t end) {
  buffer.claim(begin, end);
  const std::span written(buffer.data() + begin, end - begin);
  std::ranges::fill(written, std::byte{7});
  return written;
}

TEST(sparse_buffer, takes_only_what_is_used_while_that_is_under_a_quarter) {
  sparse_buffer buffer(size_bytes);
  EXPECT_EQ(resident_bytes(buffer), 0);
  fill(buffer, 0, 384 * kibibyte);
  fill(buffer, size_bytes - 64 * kibibyte, size_bytes);
  EXPECT_EQ(resident_bytes(buffer), 448 * kibibyte);
}

TEST(sparse_buffer, keeps_its_bytes_in_place_as_it_fills) {
  sparse_buffer buffer(size_bytes);
  const std::span early = fill(buffer, 5, 100'005);
  buffer.claim(0, size_bytes);
  EXPECT_EQ(early.data(), buffer.data() + 5);
  EXPECT_EQ(std::ranges::count(early, std::byte{7}), 100'000);
}

}  // namespace
}  // namespace tessera
