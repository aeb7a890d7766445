#include <cstring>
#include <filesystem>
#include <unordered_map>

#include <onnx/onnx_pb.h>

#include <tessera/operators/core/error.h>
#include <tessera/operators/core/units.h>
#include <tessera/platform/onnx/element_types.h>
#include <tessera/platform/onnx/external_data.h>
#include <tessera/platform/onnx/message_file.h>
#include <tessera/platform/onnx/model.h>
#include <tessera/platform/onnx/weights_file.h>

namespace tessera::onnx {
namespace {

namespace fs = std::filesystem;
using ::onnx::AttributeProto;
using ::onnx::TensorProto;

// Fields that are newer than Debian's schema.
constexpr int node_overload_field = 8;
constexpr int function_default_field = 11;
constexpr int function_overload_field = 13;

using raw_bytes = std::unordered_map<const TensorProto*, std::string_view>;

/// A file in which tensors' raw bytes stay until they are needed.
struct source_file {
  message_file file;
  raw_bytes left = {};
};

template <class Message>
struct parsed_file : source_file {
  Message message = {};
};

bool merge(TensorProto& tensor, std::string_view bytes, raw_bytes& left) {
  return merge_except(tensor, bytes, TensorProto::kRawDataFieldNumber, [&](std::string_view raw) {
    left[&tensor] = raw;
    return true;
  });
}

bool merge(::onnx::ModelProto& model, std::string_view bytes, raw_bytes& left) {
  const auto merge_initializer = [&](std::string_view tensor) {
    return merge(*model.mutable_graph()->add_initializer(), tensor, left);
  };
  return merge_except(
      model, bytes, ::onnx::ModelProto::kGraphFieldNumber, [&](std::string_view graph) {
        return merge_except(*model.mutable_graph(), graph,
                            ::onnx::GraphProto::kInitializerFieldNumber, merge_initializer);
      });
}

template <class Message>
std::shared_ptr<const parsed_file<Message>> parse_file(const std::string& path,
                                                       std::string_view what) {
  auto parsed = std::make_shared<parsed_file<Message>>(source_file{message_file(path)});
  const google::protobuf::LogSilencer quiet;
  if (merge(parsed->message, parsed->file.bytes(), parsed->left)) return parsed;
  fail("{}: the file is truncated, nested too deeply, or not an ONNX {}", path, what);
}

/// The bytes of each occurrence of a field, whether or not the schema in use knows it.
template <class Message>
std::vector<std::string> raw_fields(const Message& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  const bool in_schema = Message::descriptor()->FindFieldByNumber(number) != nullptr;
  if (in_schema) fields.ParseFromString(message.SerializeAsString());
  const auto& all = in_schema ? fields : message.unknown_fields();
  std::vector<std::string> found;
  for (int i = 0; i < all.field_count(); ++i) {
    const auto& field = all.field(i);
    if (field.number() == number && field.type() == field.TYPE_LENGTH_DELIMITED) {
      found.push_back(field.length_delimited());
    }
  }
  return found;
}

bool is_standard(const std::string& domain) {
  return domain.empty() || domain == "ai.onnx";
}

std::string kind_of(const std::string& domain, const std::string& name,
                    const std::vector<std::string>& overload) {
  std::string kind = is_standard(domain) ? name : domain + "." + name;
  return overload.empty() || overload.back().empty() ? kind : kind + ":" + overload.back();
}

template <class Message>
std::optional<std::int64_t> standard_opset(const Message& message) {
  for (const auto& each : message.opset_import()) {
    if (is_standard(each.domain())) return each.version();
  }
  return std::nullopt;
}

/// The low `width` bytes of each number, which is how narrow types are stored in wide fields.
template <class Field>
std::vector<std::byte> low_bytes(const Field& field, std::size_t width) {
  std::vector<std::byte> bytes(field.size() * width);
  for (int i = 0; i < field.size(); ++i) std::memcpy(&bytes[i * width], field.data() + i, width);
  return bytes;
}

std::vector<std::byte> typed_field(const TensorProto& proto, dtype type) {
  const std::size_t width = bytes_of(type, 1);
  switch (type) {
    case dtype::fp32:
      return low_bytes(proto.float_data(), width);
    case dtype::fp64:
      return low_bytes(proto.double_data(), width);
    case dtype::int64:
      return low_bytes(proto.int64_data(), width);
    case dtype::uint32:
    case dtype::uint64:
      return low_bytes(proto.uint64_data(), width);
    default:
      return low_bytes(proto.int32_data(), width);
  }
}

/// Converts messages whose tensors stay where the parser put them, kept alive by `owner`.
struct converter {
  std::shared_ptr<const void> owner;
  std::string folder;
  const source_file* source = nullptr;  ///< Part of `owner`.

  tensor_value load(const TensorProto& proto, const tensor_type& type) const {
    if (proto.data_location() == TensorProto::EXTERNAL) {
      std::map<std::string, std::string> entries;
      for (const auto& each : proto.external_data()) entries[each.key()] = each.value();
      return read_external(folder, entries, type);
    }
    if (source != nullptr && source->left.contains(&proto)) {
      const std::string_view raw = source->left.at(&proto);
      check_stored_size(raw.size(), type);
      return source->file.value_in(raw, type);
    }
    std::vector<std::byte> bytes =
        proto.has_raw_data()
            ? std::vector(std::from_range, std::as_bytes(std::span(proto.raw_data())))
            : typed_field(proto, type.type);
    check_stored_size(bytes.size(), type);
    return tensor_value::of(type, std::move(bytes));
  }

  stored_tensor operator()(const TensorProto& proto) const {
    stored_tensor result{.name = proto.name()};
    try {
      result.type = {type_of(proto.data_type()), dims(proto.dims().begin(), proto.dims().end())};
      check_shape(result.type.shape);
    } catch (const error& failure) {
      result.refusal = failure.what();
    }
    result.load = [self = *this, &proto, type = result.type] {
      return within("tensor '" + proto.name() + "'", [&] { return self.load(proto, type); });
    };
    return result;
  }

  stored_tensor operator()(const ::onnx::SparseTensorProto& proto) const {
    return {.name = proto.values().name(), .refusal = "sparse tensors are not supported"};
  }

  declared_value operator()(const std::string& name) const { return {.name = name}; }

  declared_value operator()(const ::onnx::ValueInfoProto& proto) const {
    declared_value result{.name = proto.name()};
    if (!proto.type().has_tensor_type()) {
      result.refusal = "the chip takes and gives only tensors, not sequences, maps or optionals";
      return result;
    }
    const auto& declared = proto.type().tensor_type();
    result.type = find_type(declared.elem_type());
    if (!result.type) result.refusal = type_refusal(declared.elem_type());
    if (!declared.has_shape()) return result;
    result.shape.emplace();
    for (const auto& each : declared.shape().dim()) {
      const bool is_number = each.has_dim_value() && each.dim_value() >= 0;
      result.shape->push_back(
          {is_number ? std::optional(each.dim_value()) : std::nullopt, each.dim_param()});
    }
    return result;
  }

  attribute operator()(const AttributeProto& proto) const {
    const std::string& name = proto.name();
    if (!proto.ref_attr_name().empty()) return {name, attribute::reference{proto.ref_attr_name()}};
    switch (proto.type()) {
      case AttributeProto::INT:
        return {name, proto.i()};
      case AttributeProto::FLOAT:
        return {name, double{proto.f()}};
      case AttributeProto::STRING:
        return {name, proto.s()};
      case AttributeProto::INTS:
        return {name, copy<std::int64_t>(proto.ints())};
      case AttributeProto::FLOATS:
        return {name, copy<double>(proto.floats())};
      case AttributeProto::STRINGS:
        return {name, copy<std::string>(proto.strings())};
      case AttributeProto::TENSOR:
        return {name, (*this)(proto.t())};
      case AttributeProto::SPARSE_TENSOR:
        return {name, (*this)(proto.sparse_tensor())};
      case AttributeProto::GRAPH:
        return {name, std::make_shared<graph_def>((*this)(proto.g()))};
      default:
        return {name, {}};
    }
  }

  node_def operator()(const ::onnx::NodeProto& proto) const {
    const auto overload = is_standard(proto.domain()) ? std::vector<std::string>()
                                                      : raw_fields(proto, node_overload_field);
    return {proto.name(), kind_of(proto.domain(), proto.op_type(), overload),
            copy<std::string>(proto.input()), copy<std::string>(proto.output()),
            all<attribute>(proto.attribute())};
  }

  graph_def operator()(const ::onnx::GraphProto& proto) const {
    graph_def result{all<declared_value>(proto.input()), all<declared_value>(proto.output()),
                     all<declared_value>(proto.value_info()),
                     all<stored_tensor>(proto.initializer()), all<node_def>(proto.node())};
    for (const auto& each : proto.sparse_initializer())
      result.initializers.push_back((*this)(each));
    return result;
  }

  function_def operator()(const ::onnx::FunctionProto& proto) const {
    function_def result{.body = {.inputs = all<declared_value>(proto.input()),
                                 .outputs = all<declared_value>(proto.output()),
                                 .nodes = all<node_def>(proto.node())},
                        .opset = standard_opset(proto)};
    for (const std::string& bytes : raw_fields(proto, function_default_field)) {
      const auto parsed = std::make_shared<AttributeProto>();
      if (parsed->ParseFromString(bytes)) {
        result.defaults.push_back(converter{parsed, folder}(*parsed));
      }
    }
    return result;
  }

  template <class Item, class Field>
  static std::vector<Item> copy(const Field& field) {
    return {field.begin(), field.end()};
  }

  template <class Item, class Field>
  std::vector<Item> all(const Field& field) const {
    std::vector<Item> items;
    items.reserve(field.size());
    for (const auto& each : field) items.push_back((*this)(each));
    return items;
  }
};

std::string folder_of(const std::string& path) {
  return fs::absolute(path).parent_path();
}

}  // namespace

model_def read_model(const std::string& path) {
  const auto parsed = parse_file<::onnx::ModelProto>(path, "model");
  const ::onnx::ModelProto* proto = &parsed->message;
  if (!proto->has_graph()) fail("{}: the file is truncated or not an ONNX model: no graph", path);
  const converter convert{parsed, folder_of(path), parsed.get()};
  model_def model{convert(proto->graph()), standard_opset(*proto)};
  for (const auto& each : proto->functions()) {
    const auto overload = raw_fields(each, function_overload_field);
    model.functions[kind_of(each.domain(), each.name(), overload)] = convert(each);
  }
  return model;
}

tensor_value read_tensor_proto(const std::string& path) {
  const auto parsed = parse_file<TensorProto>(path, "tensor");
  const TensorProto* proto = &parsed->message;
  // A sequence or an optional parses as a tensor whose `segment` holds the items.
  if (proto->has_segment())
    fail("{}: the chip takes only whole tensors, not sequences or optionals", path);
  const stored_tensor stored = converter{parsed, folder_of(path), parsed.get()}(*proto);
  if (!stored.refusal.empty()) fail("{}: not a tensor that can be read: {}", path, stored.refusal);
  return within(path, stored.load);
}

std::string encode_tensor_proto(const std::string& name, const tensor_value& value) {
  if (value.packed.size() > 2 * gibibyte - mebibyte) {
    fail("tensor '{}' has {} bytes, and a .pb file holds under 2 GiB", name, value.packed.size());
  }
  TensorProto proto;
  proto.set_name(name);
  proto.set_data_type(code_of(value.type));
  for (const std::int64_t extent : value.shape) proto.add_dims(extent);
  proto.set_raw_data(value.packed.data(), value.packed.size());
  const google::protobuf::LogSilencer quiet;
  return proto.SerializeAsString();
}

}  // namespace tessera::onnx
