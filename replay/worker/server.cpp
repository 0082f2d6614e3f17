#include "replay/worker/server.hpp"

#include <cstdio>

#include "replay/worker/chain/chain_verification.hpp"
#include "replay/worker/measurement.hpp"
#include "replay/worker/verification.hpp"

namespace clc::replay {
namespace {

format::LaunchRef launch_in(const format::Capture& capture, LaunchAddress address) {
  const format::Process& process = capture.process(address.process);
  const format::Launch* launch = process.find_launch(address.launch);
  if (launch == nullptr) cannot_run_here("the capture has changed, and no longer holds this launch");
  return {&process, launch};
}

class Server {
 public:
  explicit Server(Activity& activity) : activity_(activity) {}

  Reply answer(const Request& request) {
    Reply reply;
    try {
      dispatch(request, reply);
    } catch (const Refusal& refusal) {
      reply.outcome = refusal.outcome;
    } catch (const format::Unreadable& damage) {
      reply.outcome = {Status::kSkipped, damage.what()};
    } catch (const CannotChain& obstacle) {
      reply.outcome = {Status::kSkipped, obstacle.what()};
    } catch (const std::bad_alloc&) {
      reply.outcome = {Status::kSkipped, "the host has too little memory for this launch"};
    } catch (const DumpError& error) {
      reply.fatal = error.what();
    } catch (const std::exception& error) {
      reply.fatal = fmt::format("internal error in the replay of launch {}: {}",
                                request.launch ? request.launch->launch : 0, error.what());
    }
    if (session_) reply.notes = session_->programs.take_notes();
    return reply;
  }

 private:
  void dispatch(const Request& request, Reply& reply) {
    if (!request.launch) {
      for (cl_device_id device : devices_) reply.devices.push_back(describe_device(device));
      return;
    }
    // It fails for a folder that the user may not enter, from which no path can count either.
    std::error_code ignored;
    fs::current_path(request.working_folder, ignored);
    if (request.capture) {
      session_.reset();
      capture_.emplace(*request.capture);
    }
    const format::LaunchRef launch = launch_in(capture_.value(), *request.launch);
    cl_device_id device = devices_.at(request.device);
    if (!session_ || session_->device.id != device) session_.emplace(device, *capture_, activity_);
    const Experiment& experiment = request.experiment;
    if (experiment.chain)
      return run_chain({launch.process, launch.launch->number, experiment.chain->last}, experiment, reply);
    const LaunchReplay replay(*session_, launch, experiment);
    if (experiment.sampling) {
      const std::unique_ptr<LaunchReplay> rival = experiment.rival ? replay_of(*experiment.rival) : nullptr;
      reply.measurement = measure_launch(replay, experiment, rival.get());
    } else {
      reply.outcome = verify_launch(replay, experiment);
    }
  }

  std::unique_ptr<LaunchReplay> replay_of(const Rival& rival) {
    cl_device_id device = session_.value().device.id;
    if (!rival_session_ || rival_session_->capture.folder() != rival.capture.folder ||
        rival_session_->device.id != device) {
      rival_session_.reset();
      rival_session_.emplace(device, rival_capture_.emplace(rival.capture), activity_);
    }
    static const Experiment as_captured;
    return std::make_unique<LaunchReplay>(
        *rival_session_, launch_in(rival_session_->capture, {rival.process, rival.launch}), as_captured);
  }

  void run_chain(const ChainSpan& span, const Experiment& experiment, Reply& reply) {
    ChainReplay replay(session_.value(), span, experiment);
    if (experiment.sampling) {
      reply.measurement = measure_chain(replay, experiment);
    } else {
      reply.outcome = verify_chain(replay, experiment);
    }
  }

  Activity& activity_;
  const std::vector<cl_device_id> devices_ = find_devices();
  std::optional<format::Capture> capture_;
  std::optional<Session> session_;
  std::optional<format::Capture> rival_capture_;
  std::optional<Session> rival_session_;
};

}  // namespace

void serve_requests(int socket, Activity& activity) {
  Server server(activity);
  for (Request request; receive_message(socket, request);) {
    const Reply reply = server.answer(request);
    std::fflush(stdout);
    if (!send_message(socket, reply)) return;
  }
}

}  // namespace clc::replay
