#include <map>
#include <random>

#include <gtest/gtest.h>

#include <tessera/hw/memory/backing_store.h>

namespace tessera {
namespace {

TEST(backing_store, agrees_with_a_map_of_bytes_across_its_blocks_and_pages) {
  std::mt19937 random(1);
  backing_store store(mebibyte);
  std::map<std::uint64_t, std::byte> model;
  int known_reads = 0;
  int unknown_reads = 0;
  for (int step = 0; step < 3000; ++step) {
    if (step % 60 == 0) {
      store.forget();
      model.clear();
    }
    const std::uint64_t run_bytes = 1 + random() % (step % 7 == 0 ? 6000 : 80);
    const run_series runs{mebibyte - 6000 + random() % 9000, run_bytes, 1 + random() % 3,
                          run_bytes + random() % 300};
    std::vector<std::byte> bytes(runs.count * run_bytes);
    const auto address_of = [&](std::size_t i) {
      return runs.address + i / run_bytes * runs.stride_bytes + i % run_bytes;
    };
    if (random() % 2 == 0) {
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        model[address_of(i)] = bytes[i] = static_cast<std::byte>(random());
      }
      store.write(runs, bytes.data());
      continue;
    }
    std::vector<std::byte> expected;
    while (expected.size() < bytes.size() && model.contains(address_of(expected.size()))) {
      expected.push_back(model[address_of(expected.size())]);
    }
    const bool known = expected.size() == bytes.size();
    ASSERT_EQ(store.read(runs, bytes.data()), known) << "step " << step;
    ASSERT_TRUE(!known || bytes == expected) << "step " << step;
    ++(known ? known_reads : unknown_reads);
  }
  EXPECT_GT(std::min(known_reads, unknown_reads), 100);
}

TEST(backing_store, reads_shared_bytes_as_if_they_had_been_written) {
  std::mt19937 random(3);
  const auto source = std::make_shared<std::vector<std::byte>>(4096);
  for (std::byte& each : *source) each = static_cast<std::byte>(random());
  backing_store sharing(mebibyte);
  backing_store copying(mebibyte);
  int known_reads = 0;
  for (int step = 0; step < 6000; ++step) {
    if (step % 40 == 0) {
      sharing.forget();
      copying.forget();
    }
    const std::uint64_t run_bytes = 1 + random() % 100;
    const run_series runs{mebibyte - 500 + random() % 1000, run_bytes, 1 + random() % 2,
                          run_bytes + random() % 50};
    std::vector<std::byte> bytes(runs.count * run_bytes, static_cast<std::byte>(step));
    if (const auto choice = random() % 8; choice == 0) {
      sharing.write(runs, bytes.data());
      copying.write(runs, bytes.data());
    } else if (choice < 3) {
      const std::uint64_t rows = 2 + random() % 8;
      const std::byte* const first = source->data() + random() % 2000;
      sharing.share(runs.address, {first, {run_bytes, {{rows, runs.stride_bytes}}}, source});
      for (std::uint64_t row = 0; row < rows; ++row) {
        copying.write({runs.address + row * run_bytes, run_bytes}, first + row * runs.stride_bytes);
      }
    } else {
      std::vector<std::byte> expected = bytes;
      const bool known = copying.read(runs, expected.data());
      ASSERT_EQ(sharing.read(runs, bytes.data()), known) << "step " << step;
      ASSERT_TRUE(!known || bytes == expected) << "step " << step;
      known_reads += known ? 1 : 0;
    }
  }
  EXPECT_GT(known_reads, 1000);
}

TEST(backing_store, holds_a_shared_source_until_it_is_overwritten_or_forgotten) {
  const auto source = std::make_shared<std::array<std::byte, 100>>();
  backing_store store(mebibyte);
  store.share(0, {source->data(), {100}, source});
  store.share(100, {source->data(), {100}, source});
  std::array<std::byte, 100> bytes;
  ASSERT_TRUE(store.read({100, 100}, bytes.data()));
  EXPECT_EQ(source.use_count(), 3);
  store.write({99, 1}, bytes.data());
  EXPECT_EQ(source.use_count(), 2);
  store.forget();
  EXPECT_EQ(source.use_count(), 1);
}

TEST(backing_store, knows_only_what_was_written_since_it_forgot) {
  backing_store store(mebibyte);
  std::array<std::byte, 8192> bytes = {};
  store.write({0, 5000}, bytes.data());
  store.forget();
  EXPECT_FALSE(store.read({0, 1}, bytes.data()));
  store.write({4096, 10}, bytes.data());
  EXPECT_TRUE(store.read({4096, 10}, bytes.data()));
  EXPECT_FALSE(store.read({4096, 11}, bytes.data()));
}

TEST(backing_store, moves_any_stretch_of_a_transposition) {
  std::mt19937 random(2);
  for (int step = 0; step < 200; ++step) {
    const std::uint64_t size = 1 + random() % 9;
    const std::uint64_t rows = 2 + random() % 30;
    const std::uint64_t columns = 2 + random() % 70;
    const std::uint64_t row_bytes = columns * size + random() % 3;
    const std::uint64_t bands = 1 + random() % 3;  // Of rows, with a gap after each.
    const std::uint64_t band_bytes = rows * row_bytes + 5;
    const stride_pattern by_columns{
        size, {{rows, row_bytes}, {bands, band_bytes}, {columns, size}, {2, bands * band_bytes}}};
    const std::uint64_t base = mebibyte - random() % 9000;
    const std::uint64_t first = random() % by_columns.bytes();
    std::vector<std::byte> written(1 + random() % (by_columns.bytes() - first));
    for (std::byte& each : written) each = static_cast<std::byte>(random());

    backing_store store(mebibyte);
    const auto serves = [&](tlm::tlm_command command, std::uint64_t from,
                            std::span<std::byte> data) {
      payload request;
      request.prepare(command, base,
                      {.pattern = &by_columns, .first_byte = from, .bytes = data.size()},
                      data.data());
      store.serve(request, {0, gibibyte});
      return request.is_response_ok();
    };
    ASSERT_TRUE(serves(tlm::TLM_WRITE_COMMAND, first, written));
    for (std::size_t i = 0; i < written.size(); ++i) {
      const std::uint64_t element = (first + i) / size;
      const std::uint64_t column = element / rows / bands;
      const std::uint64_t band = column / columns * bands + element / rows % bands;
      const std::uint64_t offset =
          band * band_bytes + element % rows * row_bytes + column % columns * size;
      std::byte found{};
      ASSERT_TRUE(store.read({base + offset + (first + i) % size, 1}, &found));
      ASSERT_EQ(found, written[i]) << "step " << step;
    }
    std::vector<std::byte> again(written.size());
    ASSERT_TRUE(serves(tlm::TLM_READ_COMMAND, first, again));
    ASSERT_EQ(again, written) << "step " << step;
    if (first > 0) {
      ASSERT_FALSE(serves(tlm::TLM_READ_COMMAND, first - 1, again));
    }
  }
}

}  // namespace
}  // namespace tessera
