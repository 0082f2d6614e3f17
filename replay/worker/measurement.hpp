#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// Times the variants in turns, each run starting from the captured inputs.
Measurement measure_launch(const LaunchReplay& replay, const Experiment& experiment);

}  // namespace clc::replay
