#pragma once

#include <vector>

#include <tessera/hw/config/run_options.h>
#include <tessera/hw/memory/backing_store.h>
#include <tessera/hw/memory/memory_block.h>
#include <tessera/tlm/resource.h>

namespace tessera {

/// Off-chip memory: interleaved channels, each of which serves accesses in the order they come.
class memory : public memory_block {
public:
  memory(const sc_core::sc_module_name& name, scheduler& events, const memory_config& config,
         std::size_t ports, const run_options& options);

  bool share(std::uint64_t address, const host_bytes& source) override;
  void forget_contents() override { contents_.forget(); }

private:
  struct channel {
    resource bus;
    tlm::tlm_command last = tlm::TLM_IGNORE_COMMAND;
  };

  void on_request(payload& request, picoseconds at, target_port& port) override;
  void on_debug(payload& request) override { contents_.serve(request, addresses()); }

  picoseconds time_for(std::uint64_t bytes) const;
  picoseconds serve(std::uint32_t index, const access_mix& mix, payload& request, picoseconds at);

  memory_config config_;
  picoseconds period_;
  std::vector<channel> channels_;
  backing_store contents_;
};

}  // namespace tessera
