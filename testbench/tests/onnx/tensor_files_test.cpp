#include <fstream>

#include <tessera/operators/tensor/elements.h>

#include "onnx/text_model.h"

namespace tessera::test {
namespace {

using testing::ElementsAre;

using tensor_files = onnx_test;

/// A file of format 1.0, as NumPy's manual lays it out.
std::string npy(const std::string& header, const std::string& bytes) {
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + bytes;
}

TEST_F(tensor_files, hold_what_was_written_in_either_format) {
  for (const dtype type : {dtype::fp32, dtype::fp16, dtype::int64, dtype::boolean}) {
    for (const dims& shape : {dims{}, dims{3}, dims{2, 0}, dims{2, 3}}) {
      for (const std::string name : {"t.pb", "t.npy"}) {
        const tensor_value written = random_value({type, shape}, 5);
        write_tensor(folder_ / name, "t", written);
        const tensor_value read = read_tensor(folder_ / name);
        EXPECT_EQ(to_string(read), to_string(written));
        EXPECT_EQ(numbers_of(read), numbers_of(written));
      }
    }
  }
}

TEST_F(tensor_files, may_be_written_over_once_their_values_are_read) {
  const tensor_value written = random_value({dtype::fp32, {1024, 512}}, 5);  // Enough to be mapped.
  write_tensor(folder_ / "t.pb", "t", written);
  const tensor_value read = read_tensor(folder_ / "t.pb");
  std::ofstream(folder_ / "t.pb") << std::string(3 * written.packed.size(), 'x');
  EXPECT_EQ(numbers_of(read), numbers_of(written));
}

TEST_F(tensor_files, from_numpy_may_be_column_major) {
  const std::string file =
      npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }\n", "\1\4\2\5\3\6");
  EXPECT_THAT(numbers_of(read_tensor(put("f.npy", file))), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(tensor_files, that_are_malformed_are_refused_by_name) {
  const auto refusal_of = [&](const std::string& name, const std::string& bytes) {
    return error_of([&] { read_tensor(put(name, bytes)); });
  };
  const auto header = [](const std::string& type) {
    return "{'descr': '" + type + "', 'fortran_order': False, 'shape': (4,), }\n";
  };
  EXPECT_THAT(refusal_of("a.npy", npy(header("<f4"), "abc")), mentions("a.npy", "3 bytes", "16"));
  EXPECT_THAT(refusal_of("b.npy", npy(header("|O"), "")), mentions("b.npy", "|O"));
  EXPECT_THAT(refusal_of("c.npy", "plain text, not an array"), mentions("not a NumPy file"));
  EXPECT_THAT(refusal_of("d.pb", "plain text, not a tensor"), mentions("d.pb"));
}

TEST_F(tensor_files, are_matched_to_inputs_by_position_or_name) {
  write_tensor(folder_ / "input_1.pb", "", given("", {1}, {1}).value);
  write_tensor(folder_ / "past_key.npy", "", given("", {1}, {2}).value);
  const std::vector<given_tensor> inputs = read_inputs(folder_);
  const auto matched = match_inputs(inputs, {"past/key", "ids"});
  EXPECT_THAT(numbers_of(matched.at("ids")), ElementsAre(1));
  EXPECT_THAT(numbers_of(matched.at("past/key")), ElementsAre(2));
  EXPECT_THAT(error_of([&] { match_inputs(inputs, {"x"}); }), mentions("input 1", "'past_key'"));
  EXPECT_THAT(error_of([&] { match_inputs(inputs, {"x", "past_key"}); }), mentions("twice"));
}

TEST_F(tensor_files, need_a_folder_that_has_some) {
  EXPECT_THAT(error_of([&] { read_inputs(folder_); }), mentions("input_N.pb"));
  EXPECT_THAT(error_of([&] { read_inputs(folder_ / "absent"); }), mentions("absent"));
}

TEST_F(tensor_files, of_outputs_stay_in_their_folder_whatever_their_names) {
  write_outputs(folder_ / "out", {"../up"}, {given("", {1}, {7}).value});
  EXPECT_THAT(numbers_of(read_tensor(folder_ / "out/output_0.pb")), ElementsAre(7));
  EXPECT_THAT(numbers_of(read_tensor(folder_ / "out/.._up.npy")), ElementsAre(7));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "up.npy"));
}

}  // namespace
}  // namespace tessera::test
