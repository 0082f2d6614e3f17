#pragma once

#include "replay/baseline.hpp"
#include "replay/replayer.hpp"

namespace clc::replay {

// Times one launch of each group among `results`, which are all of the replayer's device. A launch that
// crashes or hangs under repetition gets that as its result.
void run_benchmarks(Replayer& replayer, std::span<Result> results, const Options& options,
                    const std::optional<Baseline>& baseline, Findings& findings);

// For telling two variants apart.
Sampling comparison_sampling(const Options& options, double seconds);

}  // namespace clc::replay
