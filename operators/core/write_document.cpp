#include <algorithm>
#include <cmath>

#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <yaml.h>

#include <tessera/operators/core/documents.h>
#include <tessera/operators/core/error.h>
#include <tessera/operators/core/json_writer.h>
#include <tessera/operators/core/numbers.h>

namespace tessera {
namespace {

/// A null, flag or number in the spelling that every reader accepts.
std::string literal(const data& value) {
  if (value.is_null()) return "null";
  if (value.type() == data::kind::flag) return value.as_text();
  if (value.type() == data::kind::real) return real_text(value.as_real());
  const long double whole = parse_number(value.as_text())->value;
  return (whole < 0 ? "-" : "") + std::to_string(static_cast<std::uint64_t>(std::abs(whole)));
}

bool holds_only_scalars(const data& list) {
  return std::ranges::none_of(list.items(),
                              [](const data& item) { return item.is_list() || item.is_map(); });
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
}

/// True if a reader of YAML 1.1 or 1.2 could take `text` for something other than text, or if
/// it could make the document read as JSON with a comment.
bool needs_quotes(std::string_view text) {
  static constexpr std::string_view reserved[] = {"<<", "=",  "yes", "Yes", "YES", "no",  "No",
                                                  "NO", "on", "On",  "ON",  "off", "Off", "OFF"};
  return data::unquoted(text).type() != data::kind::text || (text[0] >= '0' && text[0] <= '9') ||
         std::ranges::find(reserved, text) != std::end(reserved) || text.contains("/*") ||
         text.contains("//");
}

class yaml_writer {
public:
  yaml_writer() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_output(&emitter_, append, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  yaml_writer(const yaml_writer&) = delete;
  yaml_writer& operator=(const yaml_writer&) = delete;
  ~yaml_writer() { yaml_emitter_delete(&emitter_); }

  std::string text_of(const data& document) && {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(document);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return std::move(text_);
  }

private:
  static int append(void* text, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) throw std::bad_alloc();
  }

  void write_scalar(std::string text, bool quoted) {
    emit(yaml_scalar_event_initialize(
        &event_, nullptr, nullptr, reinterpret_cast<yaml_char_t*>(text.data()),
        static_cast<int>(text.size()), quoted ? 0 : 1, 1, YAML_ANY_SCALAR_STYLE));
  }

  void write_text(std::string_view text) { write_scalar(valid_utf8(text), needs_quotes(text)); }

  void write(const data& value) {
    if (value.is_map()) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                               YAML_BLOCK_MAPPING_STYLE));
      for (const data& entry : value.entries()) {
        write_text(entry.key());
        write(entry);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else if (value.is_list()) {
      const auto style =
          holds_only_scalars(value) ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, style));
      for (const data& item : value.items()) write(item);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (value.type() == data::kind::text) {
      write_text(value.as_text());
    } else {
      write_scalar(literal(value), false);
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code_point = 0;
    const bool decoded = rapidjson::UTF8<>::Decode(stream, &code_point);
    valid += decoded ? text.substr(0, stream.Tell()) : "\xef\xbf\xbd";
    text.remove_prefix(decoded ? stream.Tell() : 1);
  }
  return valid;
}

std::string to_yaml(const data& document) {
  return yaml_writer().text_of(document);
}

struct json_writer::state {
  using compact_writer = rapidjson::Writer<rapidjson::StringBuffer>;

  /// Calls `write` on the writer that suits the present layout. The two share their state.
  template <class Write>
  void with_writer(const Write& write) {
    if (depth_in_line > 0) return write(static_cast<compact_writer&>(pretty));
    write(pretty);
  }

  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> pretty{buffer};
  int depth_in_line = 0;
};

json_writer::json_writer() : state_(std::make_unique<state>()) {
  state_->pretty.SetIndent(' ', 2);
}

json_writer::~json_writer() = default;

void json_writer::open(data::kind container, bool one_line) {
  state_->with_writer([&](auto& writer) {
    container == data::kind::map ? writer.StartObject() : writer.StartArray();
  });
  if (one_line || state_->depth_in_line > 0) ++state_->depth_in_line;
}

void json_writer::close(data::kind container) {
  state_->with_writer(
      [&](auto& writer) { container == data::kind::map ? writer.EndObject() : writer.EndArray(); });
  if (state_->depth_in_line > 0) --state_->depth_in_line;
}

void json_writer::text(std::string_view text) {
  std::string repaired;
  if (text.empty() || !is_ascii(text)) text = repaired = valid_utf8(text);
  state_->with_writer([&](auto& writer) {
    writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  });
}

void json_writer::count(std::uint64_t number) {
  state_->with_writer([&](auto& writer) { writer.Uint64(number); });
}

void json_writer::value(const data& value, bool one_line) {
  if (value.is_map() || value.is_list()) {
    open(value.type(), one_line || (value.is_list() && holds_only_scalars(value)));
    for (const data& child : value.is_map() ? value.entries() : value.items()) {
      if (value.is_map()) text(child.key());
      this->value(child);
    }
    close(value.type());
  } else if (value.type() == data::kind::text) {
    text(value.as_text());
  } else if (value.type() == data::kind::real && !std::isfinite(value.as_real())) {
    text(literal(value));  // JSON has no such numbers.
  } else {
    const std::string digits = literal(value);
    state_->with_writer([&](auto& writer) {
      writer.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
    });
  }
}

std::string json_writer::finish() && {
  state_->buffer.Put('\n');
  return {state_->buffer.GetString(), state_->buffer.GetSize()};
}

std::string to_json(const data& document) {
  json_writer writer;
  writer.value(document);
  return std::move(writer).finish();
}

std::string to_json_line(const data& document) {
  json_writer writer;
  writer.value(document, true);
  std::string line = std::move(writer).finish();
  line.pop_back();
  return line;
}

}  // namespace tessera
