#pragma once

#include "replay/worker/launch_memory.hpp"
#include "replay/worker/programs.hpp"

namespace clc::replay {

// All that a worker keeps from launch to launch, of one capture on one device.
struct Session {
  Session(cl_device_id id, const format::Capture& capture, Activity& activity)
      : capture(capture), activity(activity), device(id), types(capture) {}

  const format::ContentReader& reader_of(const format::Process& process);

  const format::Capture& capture;
  Activity& activity;
  Device device;
  CaptureTypes types;
  Programs programs{device, capture, types};
  LaunchMemory memory{device};

 private:
  const format::Process* reading_ = nullptr;
  std::optional<format::ContentReader> reader_;
};

// A kernel with its arguments set.
struct ReadyKernel {
  KernelHandle handle;
  std::vector<SamplerHandle> samplers;
  LaunchMemory::Variables variables;
  std::vector<uint64_t> local;
  double build_ns = 0;
  bool has_run = false;
};

struct RunTime {
  double host_ns = 0;
  double device_ns = 0;  // 0 if the driver does not say
};

// A captured launch, with its memory laid out on the device. Failures throw Refusal.
class LaunchReplay {
 public:
  LaunchReplay(Session& session, format::LaunchRef launch, const Experiment& experiment);

  // `as_first_launch` starts from the initial values of program-scope variables.
  ReadyKernel prepare(const Variant& variant, bool as_first_launch) const;
  RunTime run(ReadyKernel& kernel) const;

  // Gives a by-value argument other bytes, in which pointers have their captured values.
  void set_value(const ReadyKernel& kernel, size_t index, std::string bytes) const;

  // Whether the program has variables that one run leaves changed for the next.
  bool has_state() const;

  Session& session;
  const CapturedLaunch captured;

 private:
  KernelHandle create_kernel(const BuiltProgram& program, const Variant& variant) const;
  std::vector<uint64_t> local_size(cl_kernel kernel, const Variant& variant) const;
  void set_plain_argument(ReadyKernel& kernel, size_t index) const;
  std::string relocated_value(const TypedArgument& argument, std::string bytes) const;
  void check_limits(const ReadyKernel& kernel) const;

  const SourceEdit& source_;
};

}  // namespace clc::replay
