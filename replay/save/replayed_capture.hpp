#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

struct SaveOutcome {
  uint64_t launches = 0;
  std::vector<std::string> losses;
};

// Runs the workloads, which are in the capture's order, and writes what they do as a capture with snapshots.
// Processes and launches keep their numbers. `folder` is a draft or a scratch folder.
SaveOutcome save_replays(Replayer& replayer, std::span<const Workload> workloads, const Variant& variant,
                         const Save& job, const Target& device, const fs::path& folder);

}  // namespace clc::replay
