#include <algorithm>
#include <functional>

#include <tessera/hw/config/large_jobs.h>
#include <tessera/hw/pe/view_access.h>
#include <tessera/operators/core/error.h>
#include <tessera/operators/operation/kernel_call.h>
#include <tessera/operators/program/merged_walk.h>
#include <tessera/platform/description/foreign_blocks.h>
#include <tessera/platform/host/merging.h>
#include <tessera/platform/top/memory_system.h>

namespace tessera {
namespace {

/// A job is large by its accesses if it has this many for each partition that it may have.
constexpr std::uint64_t accesses_a_partition = 16;

/// A merged task's accesses come in another order, which a cache would notice, and one of its
/// transfers may span a whole tensor, which must then be in one memory.
bool suits_merging(const description& chip) {
  const auto relays = [](const pe_description& pe) { return pe.config.relays_multicast; };
  return chip.caches.empty() && chip.memories.size() == 1 && !has_foreign_blocks(chip) &&
         std::ranges::none_of(chip.pes, relays);
}

bool is_resident(const std::vector<operand_flow>& flows, std::size_t slot) {
  return slot < flows.size() && flows[slot].mode == operand_flow::buffering::resident;
}

/// Those that would move each of a task's operands once, but for the resident ones.
std::uint64_t accesses_of(const task& work, const placed_program& placed) {
  const auto bytes_in = [&](const view& part) -> std::uint64_t {
    if (part.tensor == no_tensor) return 0;
    return bytes_of(placed.program().tensors[part.tensor].type, elements(part.shape));
  };
  std::uint64_t bytes = 0;
  for (std::size_t slot = 0; slot < work.inputs.size(); ++slot) {
    if (work.schedule && is_resident(work.schedule->inputs, slot)) continue;
    if (!work.op || !work.op->gathers(slot)) bytes += bytes_in(work.inputs[slot]);
  }
  for (std::size_t slot = 0; slot < work.outputs.size(); ++slot) {
    if (work.schedule && is_resident(work.schedule->outputs, slot)) continue;
    bytes += bytes_in(work.outputs[slot]);
  }
  return bytes / placed.pe(work.pes[0]).config.load_store.access_bytes;
}

/// A task without a schedule counts as one.
std::uint64_t partitions_in(const task& work) {
  if (!work.op || !work.schedule) return work.pes.size();
  return work.pes.size() * steps_of(scheduled_cuts(work.op->space(), *work.schedule));
}

bool is_to_be_merged(const task_plan& plan, const placed_program& placed) {
  if (!is_steady(plan)) return false;
  const load_store_config& unit = placed.pe(plan.work().pes[0]).config.load_store;
  std::uint64_t step_bytes = 0;
  for (const operand_buffers& input : plan.layout().inputs) {
    if (input.slots > 1) step_bytes += input.slot_bytes;
  }
  return is_worth_merging(steps_of(plan.cuts()), step_bytes, unit);
}

/// One operand's block, on the host.
struct held_block {
  box region;
  std::vector<std::byte> bytes;

  /// False if it holds that region already.
  bool move_to(const box& next, dtype type) {
    if (next == region && !bytes.empty()) return false;
    region = next;
    bytes.resize(bytes_of(type, elements(next.shape)));
    return !bytes.empty();
  }
};

}  // namespace

bool is_large(const placed_program& placed, const job& request, fidelity grain) {
  if (grain != fidelity::fast) return false;
  std::uint64_t partitions = 0;
  std::uint64_t accesses = 0;
  for (const task& work : placed.tasks()) {
    if (work.is_join()) continue;
    partitions += partitions_in(work);
    accesses += accesses_of(work, placed);
    if (std::max(partitions, accesses / accesses_a_partition) > request.merge_above) return true;
  }
  return false;
}

task_detail detail_in_large_job(const task_plan& plan, const placed_program& placed) {
  if (!suits_merging(placed.chip())) return task_detail::few_bursts;
  return is_to_be_merged(plan, placed) ? task_detail::merged : task_detail::bundled;
}

void compute_values(const task_plan& plan, std::size_t place, const placed_program& placed,
                    memory_system& memories) {
  const operation& op = plan.op();
  const debug_reader read = std::bind_front(&memory_system::debug_read, &memories);
  const debug_writer write = std::bind_front(&memory_system::load, &memories);
  std::vector<held_block> inputs(op.inputs().size());
  std::vector<held_block> outputs(op.outputs().size());
  std::vector<tile> in(inputs.size());
  std::vector<tile> out(outputs.size());
  std::vector<std::byte> carry;
  step at;
  for (walker walk(plan, place, 0); !walk.finished();) {
    walk.next(at);
    if (at.empty) continue;
    for (std::size_t slot = 0; slot < in.size(); ++slot) {
      in[slot].shape = at.part.inputs[slot].shape;
      if (op.inputs()[slot]) in[slot].type = op.inputs()[slot]->type;
      if (!plan.layout().inputs[slot].used) continue;
      if (inputs[slot].move_to(at.part.inputs[slot], in[slot].type)) {
        read_view(plan.input_home(slot), walk.input_block(at, slot), placed.pe_numbers(), read,
                  inputs[slot].bytes);
      }
      in[slot].packed = inputs[slot].bytes;
    }
    for (std::size_t slot = 0; slot < out.size(); ++slot) {
      out[slot] = {{dtype::fp32, at.part.outputs[slot].shape}};
      if (!op.outputs()[slot]) continue;
      out[slot].type = op.outputs()[slot]->type;
      outputs[slot].move_to(at.part.outputs[slot], out[slot].type);
      if (at.part.last) out[slot].packed = outputs[slot].bytes;
    }
    carry.resize(at.part.first && at.part.last ? 0 : plan.carry_bytes(at.part));
    op.run({at.part, placed.pe(plan.work().pes[place]).config.compute, in, out, carry});
    for (std::size_t slot = 0; slot < out.size(); ++slot) {
      if (out[slot].packed.empty()) continue;
      write_view(plan.output_home(slot), walk.output_block(at, slot), placed.pe_numbers(), write,
                 out[slot].packed);
    }
  }
}

}  // namespace tessera
