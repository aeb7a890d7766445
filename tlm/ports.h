#pragma once

#include <cstdint>
#include <memory>

#include <tlm>

#include <tessera/tlm/payload.h>
#include <tessera/tlm/scheduler.h>
#include <tessera/tlm/socket_probes.h>

namespace tessera {

/// The protocol of inner sockets: the base protocol's phases and rules, with the burst extension
/// mandatory. A target ends each request, and an initiator each response, in the call that begins
/// it, so a socket is never held; time on a resource is booked by the block that owns it.
struct inner_protocol {
  using tlm_payload_type = payload;
  using tlm_phase_type = tlm::tlm_phase;
};

/// Plain sockets, for a module that passes a child's port out.
using initiator_socket =
    tlm::tlm_initiator_socket<32, inner_protocol, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;
using target_socket = tlm::tlm_target_socket<32, inner_protocol, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

class target_port;

/// Times in these calls are absolute, and may lie ahead of the kernel's.
class request_handler {
public:
  /// A request arrives at `at`. The block sets its status and calls `port.respond`, now or later.
  virtual void on_request(payload& request, picoseconds at, target_port& port) = 0;
  /// Moves the data and sets the status, in no time and counting nothing.
  virtual void on_debug(payload& request) {
    request.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  }

protected:
  ~request_handler() = default;
};

class response_handler {
public:
  /// A response arrives at `at`. This may be called from within `send`.
  virtual void on_response(payload& response, picoseconds at) = 0;

protected:
  ~response_handler() = default;
};

/// The initiator's half of the handshake.
class initiator_port : public initiator_socket, private tlm::tlm_bw_transport_if<inner_protocol> {
public:
  initiator_port(const char* name, scheduler& events, response_handler& owner);

  /// Sends a request that arrives at `at`. Its first sender holds it until the response.
  void send(payload& request, picoseconds at);
  void debug(payload& request);
  void record_in(recorder& log);

private:
  tlm::tlm_sync_enum nb_transport_bw(payload& response, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}
  void take_response(payload& response, picoseconds at);

  scheduler& events_;
  response_handler& owner_;
  tlm::tlm_fw_transport_if<inner_protocol>* target_ = nullptr;  ///< Nearer than the socket's.
  std::unique_ptr<socket_probes> probes_;
};

/// The target's half of the handshake. It refuses byte enables, streaming and DMI.
class target_port : public target_socket, private tlm::tlm_fw_transport_if<inner_protocol> {
public:
  /// `index` tells a block's ports apart.
  target_port(const char* name, scheduler& events, request_handler& owner, std::uint32_t index = 0);

  /// Answers a request; the response arrives at `at`.
  void respond(payload& request, picoseconds at);
  std::uint32_t index() const { return index_; }

private:
  /// A call from the initiator that has not returned.
  struct open_call {
    payload* request;
    picoseconds answered_at = never;
    sc_core::sc_event* answered = nullptr;  ///< Of a blocking call that waits.
  };

  tlm::tlm_sync_enum nb_transport_fw(payload& request, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(payload& request, sc_core::sc_time& delay) override;
  unsigned transport_dbg(payload& request) override;
  bool get_direct_mem_ptr(payload&, tlm::tlm_dmi&) override { return false; }

  picoseconds deliver(payload& request, picoseconds at);
  void begin_response(payload& request, picoseconds at);
  void begin_held_responses();

  scheduler& events_;
  request_handler& owner_;
  tlm::tlm_bw_transport_if<inner_protocol>* initiator_ = nullptr;  ///< Nearer than the socket's.
  std::uint32_t index_;
  open_call* delivering_ = nullptr;
  std::vector<open_call*> blocked_;
  std::vector<open_call> held_responses_;
};

}  // namespace tessera
