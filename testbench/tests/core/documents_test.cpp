#include <cmath>
#include <filesystem>

#include <support/checks.h>

#include <tessera/operators/core/document_stream.h>
#include <tessera/operators/core/documents.h>
#include <tessera/operators/core/files.h>
#include <tessera/operators/core/settings.h>

namespace tessera {
namespace {

using test::error_of;
using test::mentions;

data parse(std::string_view text) {
  return parse_document(text, "f.yaml");
}

std::string refusal_of(const std::string& text) {
  return error_of([&] { parse(text); });
}

TEST(data, converts_numbers_as_people_write_them) {
  EXPECT_EQ(parse("0x1_0000_0000").as_count(), 4294967296U);
  EXPECT_EQ(parse("'64'").as_integer(), 64);
  EXPECT_EQ(parse("1e3").as_count(), 1000U);
  EXPECT_EQ(parse("18446744073709551615").as_count(), UINT64_MAX);
  EXPECT_EQ(parse("-9223372036854775808").as_integer(), INT64_MIN);
  EXPECT_EQ(parse("-.inf").as_real(), -INFINITY);
  EXPECT_EQ(parse("1.5 MiB").as_bytes(), 1572864U);
  EXPECT_EQ(parse("10MB").as_bytes(), 10000000U);
  EXPECT_EQ(parse("80Mb").as_bytes(), 10000000U);
  EXPECT_EQ(parse("0x1B").as_bytes(), 27U);
}

TEST(data, refuses_a_conversion_that_loses_something) {
  for (const char* text : {"1.5", "-1", "1e30", ".nan", "many", "[1]", "~"}) {
    const data document = parse(std::string("\nrows: ") + text);
    EXPECT_THAT(error_of([&] { document.at("rows").as_count(); }), mentions("f.yaml:2:1", "rows"));
  }
  EXPECT_THAT(error_of([] { parse("3 KiBB").as_bytes(); }), mentions("64KiB"));
}

TEST(data, keeps_keys_through_assignment_and_erasure) {
  data map = data::map({{"a", 1}, {"b", 2}, {"c", 3}});
  map["b"] = map.at("c");
  map.erase("a");
  EXPECT_EQ(to_json_line(map), R"({"b":3,"c":3})");
}

TEST(data, compares_without_regard_to_order_or_spelling) {
  const data one = parse("{a: 16, b: [1, x]}");
  const data other = parse("{b: [1.0, x], a: 0x10}");
  EXPECT_EQ(one, other);
  EXPECT_EQ(one.hash(), other.hash());
  EXPECT_NE(one, parse("{a: 16, b: [x, 1]}"));
  EXPECT_NE(one, parse("{a: '16', b: [1, x]}"));
}

TEST(documents, reads_files_as_people_save_them) {
  const data clean = parse("a: {x: 1, y: 2}\nb: {x: 1, y: 3}\n");
  EXPECT_EQ(parse("\xef\xbb\xbf# note\r\na: &a {x: 1, y: 2}\r\nb:\r\n  y: 3\r\n  <<: *a\r\n"),
            clean);
  EXPECT_EQ(parse("\xef\xbb\xbf\t{\"a\":{\"x\":1,\"y\":2},\r\n\t\"b\":{\"x\":1,\"y\":3}}"), clean);
  EXPECT_EQ(parse(R"(["\ud83d\ude00"])").items().at(0).as_text(), "\xf0\x9f\x98\x80");
  EXPECT_EQ(parse("// note\n[1, /* two */ 2,]"), parse("[1, 2]"));
  EXPECT_TRUE(parse("").is_null());
}

TEST(documents, names_the_cause_and_place_of_a_fault) {
  EXPECT_THAT(refusal_of("a: 1\nb: 2\na: 3"), mentions("f.yaml:3:1", "duplicate key 'a'"));
  EXPECT_THAT(refusal_of("{\"a\": 1,\n \"a\": 2}"), mentions("f.yaml:2:2", "duplicate key 'a'"));
  EXPECT_THAT(refusal_of("a:\n\tb: 1"), mentions("f.yaml:2:1", "tab"));
  EXPECT_THAT(refusal_of("```yaml\na: 1\n```"), mentions("f.yaml:1:1", "Markdown fence"));
  EXPECT_THAT(refusal_of("a: 1\nb:\u00a0x\nc: 2"), mentions("line 2 has a no-break space"));
  EXPECT_THAT(refusal_of("a: &a [*a]"), mentions("alias *a"));
  EXPECT_THAT(refusal_of("a: 1\n---\na: 2"), mentions("more than one document"));
  EXPECT_THAT(refusal_of("a: \xff"), mentions("UTF-8"));
}

TEST(documents, leaves_out_the_items_that_are_taken) {
  data taken;
  const data rest = parse_document("a: [1, {b: [2]}]\nc: [3]", "f", [&](auto list, auto& item) {
    if (list == "a") taken.push_back(item);
    return list == "a";
  });
  EXPECT_EQ(taken, parse("[1, {b: [2]}]"));
  EXPECT_EQ(rest, parse("{a: [], c: [3]}"));
}

TEST(documents, limits_nesting) {
  EXPECT_TRUE(parse(std::string(64, '[') + std::string(64, ']')).is_list());
  EXPECT_THAT(refusal_of(std::string(65, '[') + std::string(65, ']')), mentions("64 deep"));
  EXPECT_THAT(refusal_of("a: " + std::string(1000000, '[')), mentions("64 deep"));
}

TEST(documents, refuses_an_alias_bomb) {
  std::string text = "a: &a [x, x]\n";
  for (int level = 0; level < 40; ++level) text += std::to_string(level) + ": &a [*a, *a]\n";
  EXPECT_THAT(refusal_of(text), mentions("aliases expand"));
}

TEST(documents, reads_back_what_it_writes) {
  const data texts = data::list({"", "12", "true", "null", "a: b", "- x", "é\n\"", "#", " x"});
  const data document = data::map({{"texts", texts},
                                   {"numbers", data::list({-1, UINT64_MAX, 0.1, 1e300, true, {}})},
                                   {"7", data::list({data::map(), data::list()})}});
  EXPECT_EQ(parse(to_yaml(document)), document);
  EXPECT_EQ(parse(to_json(document)), document);
  EXPECT_EQ(parse(to_yaml(parse("[.NAN, .NaN]"))), parse("[.NAN, .NaN]"));
  for (const char* like_json : {R"('/**/"1"')", "['true/**/']", "'/*a': 'b*/1'"}) {
    EXPECT_EQ(parse(to_yaml(parse(like_json))), parse(like_json)) << like_json;
  }
  EXPECT_EQ(to_json_line(parse("[0x10, +1, .5]")), "[16,1,0.5]");
  EXPECT_EQ(to_json_line("a\xff"), "\"a\xef\xbf\xbd\"");
}

TEST(files, an_unfinished_file_leaves_the_old_one_and_nothing_else) {
  const std::filesystem::path folder = testing::TempDir() + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  const std::string path = folder / "result";
  write_file(path, "old");
  output_file(path).write("half");
  EXPECT_EQ(read_file(path), "old");
  write_file(path, "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_THAT(error_of([&] { read_file(path); }), mentions("Git LFS pointer"));
  EXPECT_EQ(std::filesystem::remove_all(folder), 2U);
  EXPECT_THAT(error_of([&] { read_file(path); }), mentions(path, "No such file"));
  EXPECT_THAT(error_of([] { write_file("/dev/full", "x"); }), mentions("No space left"));
}

struct example_config {
  std::uint64_t size_bytes = 1;
  double rate = 2;

  void declare(settings& s) {
    s.value(size_bytes, {"size_bytes", "", "bytes", 1, 4096});
    s.value(rate, {"rate", "", "", 0.5});
  }
};

TEST(settings, reads_and_echoes_defaults) {
  EXPECT_EQ(settings_of(read_settings<example_config>(parse("size_bytes: 4KiB"))),
            parse("{size_bytes: 4096, rate: 2}"));
}

TEST(settings, reports_every_fault_at_once) {
  const data faulty = parse("size_bytes: 4097\nrate: .inf\nrte: 1");
  EXPECT_THAT(error_of([&] { read_settings<example_config>(faulty); }),
              mentions("1:1: 'size_bytes' must be at most 4096", "2:1: 'rate' must be a finite",
                       "3:1: unknown key 'rte'; did you mean 'rate'?"));
}

}  // namespace
}  // namespace tessera
