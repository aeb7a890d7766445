#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include <sys/stat.h>

#include <tessera/operators/tensor/tensor.h>

namespace tessera::onnx {

/// Fails unless a tensor of `type` takes the `bytes` that a file has for it.
void check_stored_size(std::uint64_t bytes, const tensor_type& type);

/// A regular file that is held open, so that tensors can be read from it when a run needs them.
/// It may be renamed or removed meanwhile.
class weights_file {
public:
  explicit weights_file(std::string path);

  int descriptor() const { return ::fileno(stream_.get()); }
  std::uint64_t size_bytes() const { return opened_.st_size; }

  /// A copy of the tensor at `offset`. It is an error if the file was written since it was opened.
  tensor_value read(std::uint64_t offset, const tensor_type& type) const;

private:
  struct stat status() const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  struct stat opened_;
};

}  // namespace tessera::onnx
