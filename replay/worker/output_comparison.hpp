#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// Judges the memory on the device, whose fingerprint is `actual`, by the snapshot's outputs.
Outcome compare_outputs(const LaunchReplay& replay, const Fingerprint& actual, const Tolerance& tolerance);

}  // namespace clc::replay
