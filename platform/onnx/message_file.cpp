#include <filesystem>
#include <limits>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>
#include <google/protobuf/wire_format_lite.h>
#include <sys/mman.h>

#include <tessera/operators/core/error.h>
#include <tessera/operators/core/files.h>
#include <tessera/operators/core/units.h>
#include <tessera/platform/onnx/message_file.h>

namespace tessera::onnx {
namespace {

using google::protobuf::io::CodedInputStream;
using wire_format = google::protobuf::internal::WireFormatLite;

CodedInputStream stream_of(std::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

bool merge(google::protobuf::MessageLite& message, std::string_view bytes) {
  CodedInputStream in = stream_of(bytes);
  return message.MergeFromCodedStream(&in) && in.ConsumedEntireMessage();
}

}  // namespace

message_file::message_file(const std::string& path) {
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
  if (!not_regular && size > std::numeric_limits<int>::max()) {
    fail("{}: a protobuf file holds under 2 GiB; larger weights must be external", path);
  }
  if (not_regular || size < mebibyte) {
    const auto contents = std::make_shared<const std::string>(read_file(path));
    bytes_ = *contents;
    owner_ = contents;
  } else {
    const weights_file& file = mapped_.emplace(path);
    const std::size_t length = file.size_bytes();
    void* const first = ::mmap(nullptr, length, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (first == MAP_FAILED) fail_to_read(path);
    owner_ = std::shared_ptr<void>(first, [length](void* region) { ::munmap(region, length); });
    bytes_ = {static_cast<const char*>(first), length};
  }
  if (bytes_.empty()) fail("{}: the file is empty", path);
}

tensor_value message_file::value_in(std::string_view part, const tensor_type& type) const {
  if (mapped_) return mapped_->read(part.data() - bytes_.data(), type);
  return tensor_value::of(type, {std::from_range, std::as_bytes(std::span(part))});
}

bool merge_except(google::protobuf::MessageLite& message, std::string_view bytes, int number,
                  const std::function<bool(std::string_view field)>& take) {
  const std::uint32_t wanted = wire_format::MakeTag(number, wire_format::WIRETYPE_LENGTH_DELIMITED);
  CodedInputStream in = stream_of(bytes);
  std::size_t merged = 0;
  for (std::size_t start = 0; start < bytes.size(); start = in.CurrentPosition()) {
    const std::uint32_t tag = in.ReadTag();
    if (tag != wanted) {
      if (!wire_format::SkipField(&in, tag)) return false;
      continue;
    }
    int length = 0;
    if (!in.ReadVarintSizeAsInt(&length) || !in.Skip(length)) return false;
    if (!merge(message, bytes.substr(merged, start - merged))) return false;
    merged = in.CurrentPosition();
    if (!take(bytes.substr(merged - length, length))) return false;
  }
  return merge(message, bytes.substr(merged));
}

}  // namespace tessera::onnx
