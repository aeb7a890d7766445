#include <fstream>
#include <random>

#include <tessera/operators/core/error.h>
#include <tessera/operators/core/files.h>
#include <tessera/operators/tensor/elements.h>

#include "conformance/host_run.h"
#include "onnx/text_model.h"

namespace tessera::test {
namespace {

using testing::ElementsAre;

class bad_models : public onnx_test {
protected:
  std::string refusal_of_bytes(const std::string& bytes) const {
    return error_of([&] { import_onnx(put("bad.onnx", bytes)); });
  }
};

TEST_F(bad_models, that_are_missing_empty_or_pointers_say_so) {
  EXPECT_THAT(error_of([&] { import_onnx(folder_ / "absent.onnx"); }), mentions("absent.onnx"));
  EXPECT_THAT(error_of([&] { import_onnx(folder_); }), mentions(folder_.string()));
  EXPECT_THAT(refusal_of_bytes(""), mentions("bad.onnx", "empty"));
  EXPECT_THAT(
      refusal_of_bytes("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"),
      mentions("bad.onnx", "LFS"));
}

TEST_F(bad_models, are_refused_wherever_they_are_cut_short) {
  const std::string whole = encode_model("g (float[2] x) => (float y) { y = Relu(x) }");
  for (std::size_t length = 1; length < whole.size(); ++length) {
    EXPECT_THAT(refusal_of_bytes(whole.substr(0, length)), mentions("bad.onnx"));
  }
}

TEST_F(bad_models, with_changed_bytes_import_or_give_an_error) {
  const std::string whole = read_file("testbench/examples/models/resnet50.onnx");
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string bytes = whole;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    error_list errors;
    refused += errors.attempt([&] { import_onnx(put("changed.onnx", bytes)); }) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 100);
}

TEST_F(bad_models, may_not_read_a_tensor_before_it_is_written) {
  EXPECT_THAT(refusal("g (float[2] x) => (float y) { a = Add(x, y) y = Relu(a) }"),
              mentions("op 0", "'y'"));
}

TEST_F(bad_models, may_not_recurse) {
  EXPECT_THAT(refusal(R"(<opset_import: ["": 17]> g (float[2] x) => (float y) { y = local.f(x) }
    <domain: "local"> f (a) => (c) { b = local.f(a) c = local.f(b) })"),
              mentions("32 deep"));
}

TEST_F(bad_models, may_not_loop_without_end) {
  EXPECT_THAT(refusal(R"(g (float[2] x) => (float y) <int64 n = {1000000000000}, bool go = {1}> {
    y = Loop(n, go, x) <body = b (int64 i, bool c, float v) => (bool c, float v) {}>
  })"),
              mentions("250000 nodes"));
}

TEST_F(bad_models, may_not_fold_a_huge_tensor_for_a_shape) {
  EXPECT_THAT(
      refusal(R"(g (float[1] x) => (float y) <int64[1] n = {1000000000000}, int64 one = {1}> {
    ones = Expand(one, n)
    total = ReduceMax(ones)
    y = Reshape(x, total)
  })"),
      mentions("op 2 (Reshape)", "too costly"));
}

TEST_F(bad_models, may_not_overflow_a_shape) {
  EXPECT_THAT(refusal(R"(g (float[1] x) => (float y) <int64[2] n = {4294967296, 4294967296}> {
    y = Expand(x, n)
  })"),
              mentions("op 0 (Expand)", "limit"));
}

/// Imports a model that is large enough for its weights to stay in the file.
class inline_weights : public onnx_test {
protected:
  static constexpr std::size_t count = 2 * mebibyte;

  static std::string model_of(char value) {
    return encode_model_fields(fmt::format(
        R"(opset_import {{ version: 17 }} graph {{ output {{ name: "w" }}
             initializer {{ name: "w" dims: {} data_type: 2 raw_data: "{}" }} }})",
        count, std::string(count, value)));
  }

  inline_weights() {
    std::filesystem::last_write_time(
        path_, std::filesystem::last_write_time(path_) - std::chrono::seconds(1));
    imported_ = import_onnx(path_);
  }

  std::vector<double> read() const { return numbers_of(run_on_host(imported_).at(0)); }

  std::string path_ = put("m.onnx", model_of('a'));
  onnx_workload imported_;
};

TEST_F(inline_weights, outlast_a_file_that_is_replaced_or_removed) {
  put("m.onnx", model_of('b'));
  EXPECT_TRUE(read() == std::vector<double>(count, 'a'));
  std::filesystem::remove(path_);
  EXPECT_TRUE(read() == std::vector<double>(count, 'a'));
}

TEST_F(inline_weights, are_refused_once_their_file_is_written_over) {
  for (const std::string& contents : {model_of('b'), std::string()}) {
    std::ofstream(path_) << contents;
    EXPECT_THAT(error_of([&] { read(); }), mentions("'w'", "m.onnx was written again"));
  }
}

class external_weights : public onnx_test {
protected:
  /// The values of a weight of two bytes, from a model in a folder below this test's.
  std::vector<double> read(const std::string& location, const std::string& offset = "1") const {
    const std::string model = encode_model_fields(fmt::format(
        R"(opset_import {{ version: 17 }} graph {{ output {{ name: "w" }} initializer {{
             name: "w" dims: 2 data_type: 2 data_location: EXTERNAL
             external_data {{ key: "location" value: "{}" }}
             external_data {{ key: "offset" value: "{}" }} }} }})",
        location, offset));
    return numbers_of(run_on_host(import_onnx(put("model/m.onnx", model))).at(0));
  }
};

TEST_F(external_weights, are_read_from_the_folder_of_the_model) {
  put("model/parts/w.bin", "\1\2\3");
  EXPECT_THAT(read("parts/w.bin"), ElementsAre(2, 3));
  EXPECT_THAT(error_of([&] { read("parts/w.bin", "2"); }), mentions("'w'", "truncated"));
  EXPECT_THAT(error_of([&] { read("parts/w.bin", "-1"); }), mentions("offset '-1'"));
  EXPECT_THAT(error_of([&] { read("other.bin"); }), mentions("other.bin", "absent"));
}

TEST_F(external_weights, are_never_read_from_outside_it) {
  const std::string outside = put("model_sibling/w.bin", "\1\2\3");
  put("model/placeholder", "");
  std::filesystem::create_symlink(outside, folder_ / "model/link.bin");
  std::filesystem::create_directory_symlink(folder_ / "model_sibling", folder_ / "model/door");
  for (const std::string location :
       {outside.c_str(), "../model_sibling/w.bin", "link.bin", "door/w.bin"}) {
    EXPECT_THAT(error_of([&] { read(location); }), mentions("outside")) << location;
  }
  EXPECT_THAT(error_of([&] { read("absent/../link.bin"); }), mentions("is absent"));
}

}  // namespace
}  // namespace tessera::test
