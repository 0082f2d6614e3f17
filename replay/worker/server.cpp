#include "replay/worker/server.hpp"

#include <cstdio>

#include "replay/worker/measurement.hpp"
#include "replay/worker/verification.hpp"

namespace clc::replay {
namespace {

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
    if (!request.working_folder.empty()) fs::current_path(request.working_folder);
    const format::LaunchRef launch = open(*request.launch);
    cl_device_id device = devices_.at(request.device);
    if (!session_ || session_->device.id != device) session_.emplace(device, *capture_, activity_);
    const Experiment& experiment = request.experiment;
    const LaunchReplay replay(*session_, launch, experiment.source);
    if (experiment.sampling) {
      reply.measurement = measure_launch(replay, experiment);
    } else {
      reply.outcome = verify_launch(replay, experiment);
    }
  }

  format::LaunchRef find(const LaunchAddress& address) const {
    if (!capture_ || capture_->folder() != address.capture) return {};
    for (const auto& process : capture_->processes()) {
      if (process->folder.filename() == address.process)
        return {process.get(), process->find_launch(address.launch)};
    }
    return {};
  }

  format::LaunchRef open(const LaunchAddress& address) {
    const format::LaunchRef known = find(address);
    const bool is_whole =
        known.launch != nullptr && known.launch->snapshot != nullptr && known.launch->snapshot->outputs;
    if (is_whole || (known.launch != nullptr && known.process->ending != format::Ending::kRunning))
      return known;
    session_.reset();
    try {
      capture_.emplace(address.capture);
    } catch (const Error& error) {
      throw format::Unreadable(error);
    }
    const format::LaunchRef found = find(address);
    if (found.launch == nullptr) cannot_run_here("the capture has changed, and no longer holds this launch");
    return found;
  }

  Activity& activity_;
  const std::vector<cl_device_id> devices_ = find_devices();
  std::optional<format::Capture> capture_;
  std::optional<Session> session_;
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
