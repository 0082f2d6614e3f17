#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// One range of a launch's result, as it is being judged.
struct JudgedRange {
  const MemoryRange& range;
  Standard standard;
  Comparison comparison;
  std::vector<Doubt> doubts;
  bool is_fixed_point = false;
};

// Runs `variant` with its floating-point inputs nudged, and gives each doubt its spread. `ranges` are all of
// the launch's. The memory on the device is then another. Failures throw Refusal.
void measure_rounding(const LaunchReplay& replay, const Variant& variant, const Rules& rules,
                      std::span<JudgedRange> ranges);

}  // namespace clc::replay
