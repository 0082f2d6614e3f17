#pragma once

#include "common/base/statistics.hpp"
#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// Times the variants in turns, each run starting from the captured inputs.
Measurement measure_launch(const LaunchReplay& replay, std::span<const Variant> variants,
                           const Sampling& sampling);

// Of `changed` over `original`, round by round, so that what slows a whole round cancels out.
MedianEstimate paired_ratio(const Series& original, const Series& changed);

}  // namespace clc::replay
