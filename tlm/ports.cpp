#include <algorithm>
#include <utility>

#include <tessera/tlm/ports.h>

namespace tessera {
namespace {

sc_core::sc_time delay_until(const scheduler& events, picoseconds at, picoseconds now) {
  return events.to_time(at > now ? at - now : 0);
}

/// Sets the status of a request that no block here can serve.
bool refuse(payload& request) {
  if (request.get_byte_enable_ptr() != nullptr) {
    request.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  } else if (request.get_streaming_width() < request.get_data_length()) {
    request.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  } else {
    return false;
  }
  return true;
}

}  // namespace

initiator_port::initiator_port(const char* name, scheduler& events, response_handler& owner)
    : initiator_socket(name), events_(events), owner_(owner) {
  bind(static_cast<tlm::tlm_bw_transport_if<inner_protocol>&>(*this));
}

void initiator_port::send(payload& request, picoseconds at) {
  const picoseconds now = events_.now();
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = delay_until(events_, at, now);
  if (probes_) probes_->on_request(request, std::max(at, now));
  if (target_ == nullptr && get_interface() != nullptr) target_ = operator->();
  if (target_ == nullptr) {
    request.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  } else if (target_->nb_transport_fw(request, phase, delay) != tlm::TLM_COMPLETED) {
    return;
  }
  take_response(request, now + events_.from_time(delay));
}

inline void initiator_port::take_response(payload& response, picoseconds at) {
  if (probes_) probes_->on_response(at);
  owner_.on_response(response, at);
}

void initiator_port::record_in(recorder& log) {
  probes_ = std::make_unique<socket_probes>(log, name());
}

void initiator_port::debug(payload& request) {
  request.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  if (get_interface() != nullptr) (*this)->transport_dbg(request);
}

tlm::tlm_sync_enum initiator_port::nb_transport_bw(payload& response, tlm::tlm_phase& phase,
                                                   sc_core::sc_time& delay) {
  if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
  take_response(response, events_.now() + events_.from_time(delay));
  return tlm::TLM_COMPLETED;
}

target_port::target_port(const char* name, scheduler& events, request_handler& owner,
                         std::uint32_t index)
    : target_socket(name), events_(events), owner_(owner), index_(index) {
  bind(static_cast<tlm::tlm_fw_transport_if<inner_protocol>&>(*this));
}

/// Gives the time of the response, or `never` if the block answers later.
picoseconds target_port::deliver(payload& request, picoseconds at) {
  if (refuse(request)) return at;
  open_call call{&request};
  open_call* const outer = std::exchange(delivering_, &call);
  owner_.on_request(request, at, *this);
  delivering_ = outer;
  return call.answered_at == never ? never : std::max(call.answered_at, at);
}

tlm::tlm_sync_enum target_port::nb_transport_fw(payload& request, tlm::tlm_phase& phase,
                                                sc_core::sc_time& delay) {
  const picoseconds now = events_.now();
  const picoseconds answered_at = deliver(request, now + events_.from_time(delay));
  if (answered_at != never) {
    delay = delay_until(events_, answered_at, now);
    return tlm::TLM_COMPLETED;
  }
  request.acquire();
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

void target_port::b_transport(payload& request, sc_core::sc_time& delay) {
  open_call call{&request, deliver(request, events_.now() + events_.from_time(delay))};
  if (call.answered_at == never) {
    sc_core::sc_event answered;
    call.answered = &answered;
    blocked_.push_back(&call);
    sc_core::wait(answered);
    std::erase(blocked_, &call);
  }
  delay = delay_until(events_, call.answered_at, events_.now());
}

unsigned target_port::transport_dbg(payload& request) {
  owner_.on_debug(request);
  return request.is_response_ok() ? request.get_data_length() : 0;
}

void target_port::respond(payload& request, picoseconds at) {
  if (delivering_ != nullptr && delivering_->request == &request) {
    delivering_->answered_at = at;
    return;
  }
  for (open_call* call : blocked_) {
    if (call->request != &request) continue;
    call->answered_at = at;
    call->answered->notify();
    return;
  }
  if (delivering_ == nullptr) return begin_response(request, at);
  // The backward path must not be called from within the forward one.
  held_responses_.push_back({&request, at});
  events_.at<&target_port::begin_held_responses>(events_.now(), this);
}

void target_port::begin_response(payload& request, picoseconds at) {
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  sc_core::sc_time delay = delay_until(events_, at, events_.now());
  if (initiator_ == nullptr) initiator_ = operator->();
  initiator_->nb_transport_bw(request, phase, delay);
  request.release();
}

void target_port::begin_held_responses() {
  for (const open_call& call : std::exchange(held_responses_, {})) {
    begin_response(*call.request, call.answered_at);
  }
}

}  // namespace tessera
