#include "replay/worker/server.hpp"

#include <cstdio>

#include "common/base/overloaded.hpp"
#include "replay/worker/costs/counting.hpp"
#include "replay/worker/measurement.hpp"
#include "replay/worker/overwritten_search.hpp"
#include "replay/worker/recording.hpp"
#include "replay/worker/rounding/allowance_tables.hpp"
#include "replay/worker/sanitizer/footprints.hpp"
#include "replay/worker/sanitizer/sanitizing.hpp"
#include "replay/worker/values/note_taking.hpp"
#include "replay/worker/verification.hpp"

namespace clc::replay {
namespace {

Workload workload_in(const format::Capture& capture, const WorkloadAddress& address) {
  const format::Process& process = capture.process(address.process);
  if (process.find_launch(address.first) == nullptr)
    cannot_run_here("the capture has changed, and no longer holds this launch");
  return {{&process, address.first, address.last}, address.is_chain, address.changed};
}

class Server {
 public:
  Server(int socket, Activity& activity) : socket_(socket), activity_(activity) {}

  Reply answer(const Order& order) {
    Reply reply;
    Evidence& evidence = reply.seen.evidence;
    try {
      if (order.workload) reply.seen = carry_out(order, *order.workload);
      if (!order.workload)
        std::ranges::transform(devices_, std::back_inserter(reply.devices), describe_device);
    } catch (const Refusal& refusal) {
      evidence = refusal.evidence;
    } catch (const format::Unreadable& damage) {
      evidence = {Lack{damage.what()}};
    } catch (const CannotChain& obstacle) {
      evidence = {Lack{obstacle.what()}};
    } catch (const std::bad_alloc&) {
      evidence = {Lack{"the host has too little memory for this launch"}};
    } catch (const DumpError& error) {
      reply.fatal = error.what();
    } catch (const std::exception& error) {
      reply.fatal = fmt::format("internal error in the replay of launch {}: {}",
                                order.workload ? order.workload->first : 0, error.what());
    }
    if (session_ && !std::holds_alternative<std::monostate>(evidence.ending)) look_for_lost_device(reply);
    if (session_) reply.seen.notes = session_->programs.take_notes();
    return reply;
  }

 private:
  // A GPU may report a kernel's fault through any later call, and then refuse all the rest.
  void look_for_lost_device(Reply& reply) const {
    const cl_int fault = session_->device.fault();
    reply.has_lost_device = fault != CL_SUCCESS;
    Ending& ending = reply.seen.evidence.ending;
    if (reply.has_lost_device && std::holds_alternative<Lack>(ending)) ending = DeviceFault{false, fault};
  }

  Observation carry_out(const Order& order, const WorkloadAddress& address) {
    // It fails for a folder that the user may not enter, from which no path can count either.
    std::error_code ignored;
    fs::current_path(order.working_folder, ignored);
    if (address.capture) {
      session_.reset();
      capture_.emplace(*address.capture);
    }
    const Workload workload = workload_in(capture_.value(), address);
    cl_device_id device = devices_.at(order.device);
    if (!session_ || session_->device.id != device) session_.emplace(device, *capture_, activity_);
    const auto* const judged = std::get_if<Verify>(&order.job);
    Execution execution(*session_, workload, order.experiment,
                        std::holds_alternative<MeasureAllowances>(order.job) ||
                            (judged != nullptr && judged->expected.empty()));
    const auto deliver = [this](const Delivery& delivery) { send_message(socket_, Reply{delivery}); };
    return std::visit(
        Overloaded{[&](const Verify& job) { return Observation{verify(execution, job)}; },
                   [&](const Keep& job) { return Observation{keep(execution, job)}; },
                   [&](const FindOverwritten& job) { return find_overwritten(execution, job); },
                   [&](const MeasureAllowances& job) {
                     write_allowances(execution, job);
                     return Observation();
                   },
                   [&](const TakeNotes& job) { return Observation{.trails = take_notes(execution, job)}; },
                   [&](const Count& job) { return Observation{.tallies = count_lines(execution, job)}; },
                   [&](const Trace&) { return Observation{.trace = trace(execution)}; },
                   [&](const Save& job) { return Observation{save(execution, job, deliver)}; },
                   [&](const Probe& job) {
                     return Observation{.sanitizing = job.footprints.empty()
                                                          ? sanitize(execution, job)
                                                          : find_footprints(execution, job)};
                   },
                   [&](const Time& job) {
                     const auto rival = job.rival ? execution_of(*job.rival, device) : nullptr;
                     return Observation{.measurement = measure(execution, job, rival.get())};
                   }},
        order.job);
  }

  std::unique_ptr<Execution> execution_of(const WorkloadAddress& rival, cl_device_id device) {
    if (!rival_session_ || rival_session_->capture.folder() != rival.capture.value().folder ||
        rival_session_->device.id != device || rival.is_chain) {
      rival_session_.reset();
      rival_session_.emplace(device, rival_capture_.emplace(rival.capture.value()), activity_);
    }
    static const Experiment as_captured;
    return std::make_unique<Execution>(*rival_session_, workload_in(rival_session_->capture, rival),
                                       as_captured);
  }

  const int socket_;
  Activity& activity_;
  const std::vector<cl_device_id> devices_ = find_devices();
  std::optional<format::Capture> capture_;
  std::optional<Session> session_;
  std::optional<format::Capture> rival_capture_;
  std::optional<Session> rival_session_;
};

}  // namespace

void serve_requests(int socket, Activity& activity) {
  Server server(socket, activity);
  for (Order order; receive_message(socket, order);) {
    const Reply reply = server.answer(order);
    std::fflush(stdout);
    if (!send_message(socket, reply)) return;
  }
}

}  // namespace clc::replay
