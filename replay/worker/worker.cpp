#include "replay/worker/worker.hpp"

#include <cstdio>

#include "replay/worker/measurement.hpp"
#include "replay/worker/verification.hpp"

namespace clc::replay {
namespace {

class Server {
 public:
  Server(const WorkerSettings& settings, Activity& activity) : settings_(settings), activity_(activity) {}

  Reply answer(const Request& request) {
    Reply reply;
    try {
      dispatch(request, reply);
    } catch (const Refusal& refusal) {
      reply.outcome = refusal.outcome;
    } catch (const DumpError& error) {
      reply.fatal = error.what();
    } catch (const std::bad_alloc&) {
      reply.outcome = {Status::kSkipped, "the host has too little memory for this launch"};
    } catch (const std::exception& error) {
      reply.outcome = {Status::kSkipped, error.what()};
    }
    if (session_) reply.notes = session_->programs.take_notes();
    return reply;
  }

 private:
  void dispatch(const Request& request, Reply& reply) {
    if (request.kind == Request::Kind::kListDevices) {
      for (cl_device_id device : devices_) reply.devices.push_back(describe_device(device));
      return;
    }
    cl_device_id device = devices_.at(request.device);
    if (!session_ || session_->device.id != device) session_.emplace(device, settings_, activity_);
    const format::Process& process = settings_.capture->process(request.process);
    const LaunchReplay launch(*session_, process, *process.find_launch(request.launch));
    if (request.kind == Request::Kind::kVerify) {
      reply.outcome = verify_launch(launch, request.variants.at(0), request.dump_folder);
    } else {
      reply.measurement = measure_launch(launch, request.variants, request.sampling);
    }
  }

  const WorkerSettings& settings_;
  Activity& activity_;
  const std::vector<cl_device_id> devices_ = find_devices();
  std::optional<Session> session_;
};

}  // namespace

void serve_requests(int socket, const WorkerSettings& settings, Activity& activity) {
  Server server(settings, activity);
  for (Request request; receive_message(socket, request);) {
    const Reply reply = server.answer(request);
    std::fflush(stdout);
    if (!send_message(socket, reply)) return;
  }
}

}  // namespace clc::replay
