#pragma once

#include "replay/worker/launch_replay.hpp"

// One worker's result, as files that another judges its own by.
namespace clc::replay {

// After a run: the memory on the device, with its fingerprint. Failures throw Error.
void save_result(const LaunchReplay& replay, const Fingerprint& result, const fs::path& folder);

HashedBytes saved_range(const MemoryRange& range, const fs::path& folder);

}  // namespace clc::replay
