#pragma once

#include "replay/experiments/baseline.hpp"
#include "replay/experiments/replayer.hpp"

namespace clc::replay {

// Times one launch of each group among `results`, which are all of the replayer's device. A launch that
// crashes or hangs under repetition gets that as its result.
void run_benchmarks(Replayer& replayer, std::span<Result> results, const Settings& settings,
                    const std::optional<Baseline>& baseline, Findings& findings);

// For telling two variants apart.
Sampling comparison_sampling(const Settings& settings, double seconds);

}  // namespace clc::replay
