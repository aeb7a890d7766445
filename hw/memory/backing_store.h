#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>

#include <tessera/hw/memory/host_bytes.h>
#include <tessera/tlm/payload.h>

namespace tessera {

/// Bytes at sparse addresses, which knows which of them were written.
class backing_store {
public:
  explicit backing_store(std::uint64_t capacity_bytes);

  void write(const run_series& runs, const std::byte* from);
  /// False if any of the bytes was never written.
  bool read(const run_series& runs, std::byte* to);
  /// Takes `source`, which has an owner, as the bytes from `address` on. They are copied only if
  /// some are overwritten, or read other than as one run.
  void share(std::uint64_t address, const host_bytes& source);
  /// Makes every byte unwritten. The pages stay, for the next job.
  void forget();

  /// Moves the data of a read or write, if it has any, and sets its status. Its bytes must lie in
  /// `valid`.
  void serve(payload& request, address_range valid) {
    if (!valid.holds(range_of(request.get_address(), request.span()))) {
      request.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    } else {
      const bool known = request.data() == nullptr || move_data(request);
      request.set_response_status(known ? tlm::TLM_OK_RESPONSE : unwritten_response);
    }
  }

private:
  struct page;
  struct page_deleter {
    void operator()(page* owned) const;
  };

  std::byte* lend(const payload& request);
  bool move_data(payload& request);
  bool move_stretch(const payload& request, std::uint64_t address, const burst& span,
                    std::byte* data);
  bool move_turned(const payload& request, std::size_t level);
  bool read_shared(const run_series& runs, std::byte* to) const;
  void unshare(std::uint64_t begin, std::uint64_t end);
  page* find(std::uint64_t number, bool create);
  template <class Move>
  bool for_each_page(const run_series& runs, bool create, Move&& move);

  std::uint64_t page_bytes() const { return std::uint64_t{1} << page_bits_; }

  int page_bits_;
  std::map<std::uint64_t, host_bytes> shared_;  ///< By the address just past each. They hide pages.
  std::unordered_map<std::uint64_t, std::unique_ptr<page, page_deleter>> pages_;
  page* last_page_ = nullptr;
  std::uint64_t last_number_ = 0;
};

}  // namespace tessera
