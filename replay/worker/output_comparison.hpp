#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// Judges the memory on the device, whose fingerprint is `actual`. Measuring the rounding replaces that
// memory.
Outcome compare_outputs(const LaunchReplay& replay, const Fingerprint& actual, const Experiment& experiment);

}  // namespace clc::replay
