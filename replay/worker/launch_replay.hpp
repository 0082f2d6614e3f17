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
  RunTime run(ReadyKernel& kernel) const;

  Session& session;
  const CapturedLaunch captured;
  const KernelSetup setup;
};

}  // namespace clc::replay
