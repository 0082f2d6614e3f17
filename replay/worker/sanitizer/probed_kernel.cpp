#include "replay/worker/sanitizer/probed_kernel.hpp"

namespace clc::replay {
namespace {

const ProbedProgram& build_with_probes(Execution& execution, const Reach& reach, probe::Request request) {
  // Beyond the timeout, in times what the launch took in the application.
  constexpr double kSlowdownAllowed = 500;
  Session& session = execution.session;
  const CapturedLaunch& captured = reach.launch.captured;
  const bool starts_anew = !execution.workload.is_chain && has_variables(session, captured);
  const DeviceInfo& device = session.device.info;
  request.can_run_in_turn =
      device.quirks().runs_groups_in_turn && (device.record.type & CL_DEVICE_TYPE_CPU) != 0;
  // A note costs a call where it is not inlined.
  constexpr uint64_t kLongNs = 5'000'000;
  request.runs_long = request.scope == probe::Scope::kValues && captured.launch.timing.device_ns() > kLongNs;
  session.activity.allowance = kSlowdownAllowed * 1e-9 * captured.launch.timing.device_ns();
  session.activity.enter(Stage::kBuilding);
  const ProbedProgram& built = session.probed_programs.get(
      {*captured.program, captured.process.device_of(captured.launch), captured.kernel.name,
       execution.variant_of(captured), execution.experiment.source},
      std::move(request), starts_anew);
  session.activity.enter(Stage::kPreparing);
  return built;
}

}  // namespace

bool has_variables(Session& session, const CapturedLaunch& launch) {
  return !session.types.of(*launch.program).program_variables.empty();
}

void require_own_start(Execution& execution, const CapturedLaunch& launch) {
  if (execution.workload.is_chain && has_variables(execution.session, launch))
    cannot_run_here("its launches share program-scope variables");
}

ProbedKernel::ProbedKernel(Execution& execution, const Reach& reach, const UnwrittenBytes& unwritten,
                           probe::Scope scope)
    : session(execution.session),
      program(build_with_probes(execution, reach, reach.request(unwritten, scope))),
      kernel(program.handle, reach.launch.captured.kernel.name),
      launch(session, reach.launch.captured, execution.variant_of(reach.launch.captured), kernel) {}

double ProbedKernel::run() {
  launch.set_arguments();
  session.memory.forget_contents();
  return launch.run().best_ns();
}

}  // namespace clc::replay
