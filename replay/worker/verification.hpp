#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

class DumpError : public Error {
  using Error::Error;
};

// Runs the launch and judges its result.
Outcome verify_launch(const LaunchReplay& replay, const Experiment& experiment);

}  // namespace clc::replay
