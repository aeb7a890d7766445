#include <tuple>
#include <utility>

#include <unistd.h>

#include <tessera/operators/core/error.h>
#include <tessera/operators/core/files.h>
#include <tessera/operators/core/host_memory.h>
#include <tessera/platform/onnx/weights_file.h>

namespace tessera::onnx {
namespace {

auto version_of(const struct stat& file) {
  return std::tuple(file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace

void check_stored_size(std::uint64_t bytes, const tensor_type& type) {
  if (bytes == type.bytes()) return;
  fail("it has {} bytes, but {} takes {}", bytes, to_string(type), type.bytes());
}

weights_file::weights_file(std::string path)
    : path_(std::move(path)),
      stream_(std::fopen(path_.c_str(), "rbe"), std::fclose),
      opened_(status()) {}

struct stat weights_file::status() const {
  struct stat now{};
  if (!stream_ || ::fstat(descriptor(), &now) != 0) fail_to_read(path_);
  return now;
}

tensor_value weights_file::read(std::uint64_t offset, const tensor_type& type) const {
  const std::shared_ptr<std::byte[]> owner =
      std::make_unique_for_overwrite<std::byte[]>(type.bytes());
  const std::span bytes(owner.get(), type.bytes());
  claim_host_memory(bytes);
  std::span left = bytes;
  while (!left.empty()) {
    const auto at = static_cast<off_t>(offset + bytes.size() - left.size());
    const ssize_t count = ::pread(descriptor(), left.data(), left.size(), at);
    if (count < 0) fail_to_read(path_);
    if (count == 0) break;
    left = left.subspan(count);
  }
  if (!left.empty() || version_of(status()) != version_of(opened_)) {
    fail("{} was written again after it was opened, so its values are gone; load it afresh", path_);
  }
  return {type, bytes, owner};
}

}  // namespace tessera::onnx
