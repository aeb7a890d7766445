#include <tessera/hw/pe/view_access.h>
#include <tessera/operators/core/error.h>
#include <tessera/operators/program/initial_value.h>
#include <tessera/platform/host/tensor_io.h>

namespace tessera {
namespace {

constexpr std::uint64_t most_value_bytes = 64 * gibibyte;

void check_names(const timetable& program, const job& request) {
  std::vector<std::string> names;
  for (const placed_tensor& tensor : program.tensors) {
    if (tensor.role == tensor_role::input) names.push_back(tensor.name);
  }
  for (const auto& given : request.inputs) {
    if (std::ranges::contains(names, given.first)) continue;
    fail("the workload has no input '{}'{}", given.first, suggestion(given.first, names));
  }
}

void check_size(const timetable& program) {
  std::uint64_t bytes = 0;
  for (const placed_tensor& tensor : program.tensors) {
    if (tensor.role != tensor_role::temporary)
      bytes += std::min(tensor.bytes(), most_value_bytes + 1);
  }
  if (bytes > most_value_bytes) {
    fail("with values, the inputs, constants and outputs may take {} GiB, and these take more",
         most_value_bytes / gibibyte);
  }
}

}  // namespace

std::vector<std::string> write_inputs(const placed_program& placed, const job& request,
                                      memory_system& memories) {
  const timetable& program = placed.program();
  check_names(program, request);
  check_size(program);
  const debug_writer write = std::bind_front(&memory_system::load, &memories);
  std::size_t drawn = 0;
  for (tensor_id id = 0; id < program.tensors.size(); ++id) {
    const placed_tensor& tensor = program.tensors[id];
    if (tensor.role != tensor_role::input && tensor.role != tensor_role::constant) continue;
    const auto given =
        tensor.role == tensor_role::input ? request.inputs.find(tensor.name) : request.inputs.end();
    const bool is_given = given != request.inputs.end();
    const tensor_value value = is_given ? given->second : initial_value(tensor, request.seed);
    if (!is_given && !tensor.contents) ++drawn;
    check_value(tensor, value);
    within("tensor '" + tensor.name + "'", [&] {
      write_view(piece_finder(tensor), view::whole(id, tensor.shape), placed.pe_numbers(), write,
                 value.packed, value.owner);
    });
  }
  if (drawn == 0) return {};
  return {fmt::format("{} inputs or constants were given no values, and are random (seed {})",
                      drawn, request.seed)};
}

std::vector<tensor_value> read_outputs(const placed_program& placed, memory_system& memories) {
  const debug_reader read = std::bind_front(&memory_system::debug_read, &memories);
  std::vector<tensor_value> outputs;
  for (const tensor_id id : placed.program().outputs) {
    const placed_tensor& tensor = placed.program().tensors[id];
    std::vector<std::byte> bytes(tensor.bytes());
    within("output '" + tensor.name + "'", [&] {
      read_view(piece_finder(tensor), view::whole(id, tensor.shape), placed.pe_numbers(), read,
                bytes);
    });
    outputs.push_back(tensor_value::of(tensor, std::move(bytes)));
  }
  return outputs;
}

}  // namespace tessera
