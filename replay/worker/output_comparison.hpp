#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// Compares the memory on the device, whose fingerprint is `actual`, with the snapshot's `outputs`.
// Only chunks whose hashes differ are read.
Outcome compare_outputs(const LaunchReplay& replay, const format::Outputs& outputs,
                        const Fingerprint& actual);

}  // namespace clc::replay
