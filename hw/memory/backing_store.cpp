#include <algorithm>
#include <array>
#include <bit>

#include <tessera/hw/memory/backing_store.h>
#include <tessera/hw/memory/sparse_buffer.h>
#include <tessera/hw/memory/written_bytes.h>
#include <tessera/operators/tensor/copy_runs.h>

namespace tessera {

/// One can hold a whole SRAM, which then lends any operand. Runs are at offsets within it.
struct backing_store::page {
  explicit page(std::uint64_t size_bytes) : bytes(size_bytes), written(size_bytes) {}

  std::byte* at(const run_series& runs) const { return bytes.data() + runs.address; }

  sparse_buffer bytes;
  written_bytes written;
};

backing_store::backing_store(std::uint64_t capacity_bytes)
    : page_bits_(std::bit_width(
          std::clamp(capacity_bytes, sparse_buffer::chunk_bytes, sparse_buffer::most_bytes) - 1)) {}

void backing_store::page_deleter::operator()(page* owned) const {
  delete owned;
}

backing_store::page* backing_store::find(std::uint64_t number, bool create) {
  if (last_page_ != nullptr && number == last_number_) return last_page_;
  auto found = pages_.find(number);
  if (found == pages_.end()) {
    if (!create) return nullptr;
    found =
        pages_.emplace(number, std::unique_ptr<page, page_deleter>(new page(page_bytes()))).first;
  }
  last_number_ = number;
  return last_page_ = found->second.get();
}

/// Calls `move(page, runs within it)` in order. False if a page is absent.
template <class Move>
bool backing_store::for_each_page(const run_series& runs, bool create, Move&& move) {
  const auto move_within_page = [&](run_series part) {
    page* const holder = find(part.address / page_bytes(), create);
    part.address %= page_bytes();
    if (holder != nullptr) move(*holder, part);
    return holder != nullptr;
  };
  for (std::uint64_t run = 0; run < runs.count && runs.run_bytes != 0;) {
    run_series part = runs;
    part.address = runs.start_of(run);
    const std::uint64_t room = page_bytes() - part.address % page_bytes();
    if (runs.run_bytes <= room) {
      part.count = runs.count - run;
      if ((part.count - 1) * runs.stride_bytes > room - runs.run_bytes) {
        part.count = (room - runs.run_bytes) / runs.stride_bytes + 1;
      }
      if (!move_within_page(part)) return false;
      run += part.count;
      continue;
    }
    for (std::uint64_t at = part.address, end = at + runs.run_bytes; at < end;) {
      const std::uint64_t bytes = std::min(end - at, page_bytes() - at % page_bytes());
      if (!move_within_page({at, bytes})) return false;
      at += bytes;
    }
    ++run;
  }
  return true;
}

void backing_store::write(const run_series& runs, const std::byte* from) {
  unshare(runs.address, runs.end());
  for_each_page(runs, true, [&](page& holder, const run_series part) {
    const bool skips_chunks = part.count > 1 && part.stride_bytes > sparse_buffer::chunk_bytes;
    if (!skips_chunks) holder.bytes.claim(part.address, part.end());
    copy_runs(holder.at(part), part.stride_bytes, from, part.run_bytes, part.run_bytes, part.count);
    from += part.count * part.run_bytes;
    holder.written.mark(part);
  });
}

bool backing_store::read(const run_series& runs, std::byte* to) {
  if (read_shared(runs, to)) return true;
  unshare(runs.address, runs.end());
  bool known = true;
  const bool found = for_each_page(runs, false, [&](page& holder, const run_series part) {
    known = known && holder.written.holds(part);
    copy_runs(to, part.run_bytes, holder.at(part), part.stride_bytes, part.run_bytes, part.count);
    to += part.count * part.run_bytes;
  });
  return found && known;
}

void backing_store::share(std::uint64_t address, const host_bytes& source) {
  const std::uint64_t end = address + source.pattern.bytes();
  unshare(address, end);
  shared_.emplace(end, source);
}

/// False unless `runs` is one run within one shared source.
bool backing_store::read_shared(const run_series& runs, std::byte* to) const {
  const auto found = shared_.upper_bound(runs.address);
  if (found == shared_.end() || runs.count != 1) return false;
  const auto& [end, source] = *found;
  const std::uint64_t begin = end - source.pattern.bytes();
  if (runs.address < begin || runs.end() > end) return false;
  source.copy(runs.address - begin, {to, runs.run_bytes});
  return true;
}

/// Copies into the pages each shared source that has bytes in a range.
void backing_store::unshare(std::uint64_t begin, std::uint64_t end) {
  for (auto next = shared_.upper_bound(begin); next != shared_.end(); next = shared_.erase(next)) {
    const host_bytes& source = next->second;
    const run_series whole{next->first - source.pattern.bytes(), source.pattern.bytes()};
    if (whole.address >= end) return;
    std::uint64_t copied = 0;
    for_each_page(whole, true, [&](page& holder, const run_series part) {
      source.copy(copied, {holder.at(part), part.run_bytes});
      copied += part.run_bytes;
      holder.written.mark(part);
    });
  }
}

void backing_store::forget() {
  shared_.clear();
  for (const auto& [number, holder] : pages_) holder->written = written_bytes(page_bytes());
}

/// The bytes of `request` where they lie, if they are one aligned run that is wholly written.
std::byte* backing_store::lend(const payload& request) {
  const burst& span = request.span();
  const run_series run{request.get_address() % page_bytes(), span.bytes};
  const bool is_one_run = span.pattern != nullptr && span.pattern->levels.empty();
  if (!is_one_run || !shared_.empty() || run.address % request.loan_alignment != 0 ||
      run.run_bytes > page_bytes() - run.address) {
    return nullptr;
  }
  page* const holder = find(request.get_address() / page_bytes(), false);
  return holder != nullptr && holder->written.holds(run) ? holder->at(run) : nullptr;
}

bool backing_store::move_data(payload& request) {
  if (std::byte* const own = request.loan_alignment != 0 ? lend(request) : nullptr) {
    if (request.is_read()) request.set_data_ptr(reinterpret_cast<unsigned char*>(own));
    if (request.data() == own) return true;
  }
  const burst& span = request.span();
  if (span.pattern != nullptr && span.stripe == nullptr) {
    const auto& levels = span.pattern->levels;
    for (std::size_t level = 1; level < levels.size(); ++level) {
      if (levels[level].stride_bytes == span.pattern->run_bytes) return move_turned(request, level);
    }
  }
  return move_stretch(request, request.get_address(), span, request.data());
}

bool backing_store::move_stretch(const payload& request, std::uint64_t address, const burst& span,
                                 std::byte* data) {
  bool known = true;
  for_each_piece(address, span, [&](const run_series& runs, std::uint64_t position) {
    if (request.is_write()) write(runs, data + position);
    if (request.is_read()) known = read(runs, data + position) && known;
  });
  return known;
}

/// Moves a transposition, whose runs lie side by side along an outer `level`. Each step of that is
/// a column, and several move together as rows of longer runs.
bool backing_store::move_turned(const payload& request, std::size_t level) {
  const stride_pattern& pattern = *request.span().pattern;
  stride_pattern rows = pattern;
  rows.levels.resize(level);
  const std::uint64_t height = rows.runs();
  const std::uint64_t column_bytes = rows.bytes();
  const std::uint64_t columns = pattern.levels[level].count;

  std::array<std::byte, 8 * kibibyte> turned;
  std::byte* data = request.data();
  bool known = true;
  for (std::uint64_t at = request.span().first_byte, left = request.span().bytes; left != 0;) {
    const std::uint64_t width = std::min(std::min(left, turned.size()) / column_bytes,
                                         columns - at / column_bytes % columns);
    std::uint64_t bytes = width * column_bytes;
    if (width < 2 || at % column_bytes != 0) {
      bytes = std::min(left, column_bytes - at % column_bytes);
      known &= move_stretch(request, request.get_address(), {&pattern, at, bytes}, data);
    } else {
      rows.run_bytes = width * pattern.run_bytes;
      const std::uint64_t offset = offset_of_run(pattern, at / pattern.run_bytes);
      if (request.is_write()) transpose_runs(turned.data(), data, width, height, pattern.run_bytes);
      known &=
          move_stretch(request, request.get_address() + offset, {&rows, 0, bytes}, turned.data());
      if (request.is_read() && known) {
        transpose_runs(data, turned.data(), height, width, pattern.run_bytes);
      }
    }
    at += bytes;
    data += bytes;
    left -= bytes;
  }
  return known;
}

}  // namespace tessera
