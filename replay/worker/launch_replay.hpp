#pragma once

#include "replay/worker/kernel_setup.hpp"

namespace clc::replay {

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
  // The captured ones, or as the experiment gives or scrambles them.
  void upload_inputs() const;
  // Overwrites a range with those, after `change` has had each piece. memory.end_overwriting() must follow.
  void rewrite_input(const MemoryRange& range, uint64_t element_size,
                     const std::function<void(std::span<std::byte>)>& change) const;
  RunTime run(ReadyKernel& kernel) const;

  Session& session;
  const CapturedLaunch captured;
  const KernelSetup setup;
  const Scramble scrambling;
  const fs::path given_inputs;
};

}  // namespace clc::replay
