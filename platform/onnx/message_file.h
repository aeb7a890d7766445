#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <tessera/platform/onnx/weights_file.h>

namespace google::protobuf {
class MessageLite;
}

namespace tessera::onnx {

/// A file's bytes. Those of a large file are mapped, so that the parts not looked at cost nothing.
class message_file {
public:
  explicit message_file(const std::string& path);

  /// Look at them only straight away: whoever writes the file changes them, or takes them away.
  std::string_view bytes() const { return bytes_; }
  /// The tensor in `part` of them, at any later time.
  tensor_value value_in(std::string_view part, const tensor_type& type) const;

private:
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;  ///< Keeps `bytes_` alive.
  std::optional<weights_file> mapped_;
};

/// Merges serialised `bytes` into `message`, except for each length-delimited field of `number`,
/// which goes to `take` uncopied. False if the bytes are malformed, or if `take` says so.
bool merge_except(google::protobuf::MessageLite& message, std::string_view bytes, int number,
                  const std::function<bool(std::string_view field)>& take);

}  // namespace tessera::onnx
