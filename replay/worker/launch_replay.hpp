#pragma once

#include "replay/worker/launch_memory.hpp"
#include "replay/worker/programs.hpp"

namespace clc::replay {

// All that a worker keeps from launch to launch.
struct Session {
  Session(cl_device_id id, const WorkerSettings& settings, Activity& activity)
      : settings(settings), activity(activity), device(id), types(*settings.capture) {}

  const WorkerSettings& settings;
  Activity& activity;
  Device device;
  CaptureTypes types;
  Programs programs{device, settings, types};
  LaunchMemory memory{device};
};

// A kernel with its arguments set.
struct ReadyKernel {
  KernelHandle handle;
  std::vector<SamplerHandle> samplers;
  std::vector<uint64_t> local;
  double build_ns = 0;
  bool has_run = false;
};

struct RunTime {
  double host_ns = 0;
  double device_ns = 0;  // 0 if the driver does not say
};

// A captured launch, with its memory laid out on the device. Failures throw Refusal or Error.
class LaunchReplay {
 public:
  LaunchReplay(Session& session, const format::Process& process, const format::Launch& launch);

  // `as_first_launch` starts from the initial values of program-scope variables.
  ReadyKernel prepare(const Variant& variant, bool as_first_launch) const;
  RunTime run(ReadyKernel& kernel) const;

  // Whether the program has variables that one run leaves changed for the next.
  bool has_state() const;

  Session& session;
  const format::Process& process;
  const format::Launch& launch;
  const std::vector<format::Caveat> caveats;
  const std::vector<TypedArgument> arguments;

 private:
  KernelHandle create_kernel(const BuiltProgram& program, const Variant& variant) const;
  std::vector<uint64_t> local_size(cl_kernel kernel, const Variant& variant) const;
  void set_plain_argument(ReadyKernel& kernel, size_t index) const;
  std::string relocated_value(const TypedArgument& argument) const;
  void check_limits(const ReadyKernel& kernel) const;

  const format::Kernel& kernel_;
  const format::Program* program_;
};

}  // namespace clc::replay
