#include "replay/worker/launch_replay.hpp"

#include "replay/engine/result_files.hpp"
#include "replay/worker/saved_result.hpp"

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
            std::bind_front(&LaunchMemory::relocate, &session.memory)),
      scrambling(experiment.memory.scramble),
      given_inputs(experiment.memory.inputs) {
  session.memory.load(captured, session.reader_of(captured.process), experiment.memory);
}

ReadyKernel LaunchReplay::prepare(const Variant& variant, bool as_first_launch) const {
  ReadyKernel kernel = setup.prepare(variant, as_first_launch);
  session.memory.set_arguments(kernel.handle.get());
  kernel.variables = session.memory.find_variables(kernel.program, captured.kernel.build);
  return kernel;
}

void LaunchReplay::upload_inputs() const {
  session.memory.upload_inputs();
  if (scrambling == Scramble::kNothing) return;
  for (const MemoryRange& range : captured.ranges) {
    if (is_scrambled(range, scrambling)) rewrite_input(range, range.type->size, [](std::span<std::byte>) {});
  }
  session.memory.end_overwriting();
}

void LaunchReplay::rewrite_input(const MemoryRange& range, uint64_t element_size,
                                 const std::function<void(std::span<std::byte>)>& change) const {
  const HashedBytes input =
      has_region(given_inputs, range.region) ? saved_range(range, given_inputs) : range.before.hashed();
  for (uint64_t at = 0; at < range.size(); at += piece_size(element_size)) {
    std::vector<std::byte> bytes = input.read(at, std::min(piece_size(element_size), range.size() - at));
    if (is_scrambled(range, scrambling)) scramble(range, scrambling, at, bytes);
    change(bytes);
    session.memory.overwrite(range.region, range.before.offset + at, bytes);
  }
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
