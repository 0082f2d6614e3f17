#include "replay/worker/launch_replay.hpp"

namespace clc::replay {
namespace {

const CapturedLaunch& runnable(const CapturedLaunch& captured) {
  if (const std::string obstacle = captured.why_cannot_run(); !obstacle.empty())
    cannot_run_here("{}", obstacle);
  return captured;
}

}  // namespace

LaunchReplay::LaunchReplay(Session& session, format::LaunchRef launch, const Experiment& experiment)
    : session(session),
      captured(session.types, session.reader_of(*launch.process), launch),
      setup(session, runnable(captured), experiment.source,
            std::bind_front(&LaunchMemory::relocate, &session.memory)) {
  session.memory.load(captured, session.reader_of(captured.process), experiment.memory);
}

ReadyKernel LaunchReplay::prepare(const Variant& variant, bool as_first_launch) const {
  ReadyKernel kernel = setup.prepare(variant, as_first_launch);
  session.memory.set_arguments(kernel.handle.get());
  kernel.variables = session.memory.find_variables(kernel.program, captured.kernel.build);
  return kernel;
}

RunTime LaunchReplay::run(ReadyKernel& kernel) const {
  session.memory.copy_variables(kernel.variables, LaunchMemory::Way::kIntoProgram);
  const double start = seconds_now();
  const EventHandle event = setup.run(kernel);
  const double host_ns = (seconds_now() - start) * 1e9;
  session.memory.copy_variables(kernel.variables, LaunchMemory::Way::kOutOfProgram);
  const auto started = query<cl_ulong>(clGetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_START);
  const auto ended = query<cl_ulong>(clGetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_END);
  return {host_ns, ended > started ? static_cast<double>(ended - started) : 0};
}

}  // namespace clc::replay
