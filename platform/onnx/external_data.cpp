#include <algorithm>
#include <charconv>
#include <filesystem>

#include <tessera/operators/core/error.h>
#include <tessera/platform/onnx/external_data.h>
#include <tessera/platform/onnx/weights_file.h>

namespace tessera::onnx {
namespace {

namespace fs = std::filesystem;
using entry_map = std::map<std::string, std::string>;

std::uint64_t number_in(const entry_map& entries, const std::string& key, std::uint64_t absent) {
  const auto found = entries.find(key);
  if (found == entries.end()) return absent;
  const char* end = found->second.data() + found->second.size();
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(found->second.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    fail("its external {} '{}' is not a count", key, found->second);
  }
  return number;
}

fs::path file_inside(const std::string& folder, const std::string& location) {
  std::error_code failure;
  const fs::path root = fs::weakly_canonical(folder, failure);
  if (!fs::is_regular_file(root / location, failure)) {
    fail("its weights file '{}' is absent from {}", location, root.string());
  }
  fs::path file = fs::canonical(root / location, failure);
  if (failure) fail("its weights file '{}' cannot be read: {}", location, failure.message());
  if (std::ranges::mismatch(root, file).in1 != root.end()) {
    fail("its weights file '{}' is outside the model's folder; copy it in", location);
  }

  return file;
}

}  // namespace

tensor_value read_external(const std::string& folder, const entry_map& entries,
                           const tensor_type& type) {
  const auto location = entries.find("location");
  if (location == entries.end()) fail("its external data has no location");
  const fs::path file = file_inside(folder, location->second);
  const std::uint64_t offset = number_in(entries, "offset", 0);
  const std::uint64_t length = number_in(entries, "length", type.bytes());
  check_stored_size(length, type);

  const weights_file weights(file);
  const std::uint64_t size = weights.size_bytes();
  if (offset > size || length > size - offset) {
    fail(
        "it needs {} bytes at offset {} of {}, which has {}: the file is truncated, or is a Git "
        "LFS pointer",
        length, offset, file.string(), size);
  }
  return weights.read(offset, type);
}

}  // namespace tessera::onnx
