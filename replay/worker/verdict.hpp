#pragma once

#include "replay/worker/rounding.hpp"

namespace clc::replay {

// `kernel` and `name` are for the rule that would settle a mismatch.
void judge_range(JudgedRange& judged, const RangePair& pair, const std::string& kernel,
                 const std::string& name);

// Measures what is in doubt, by runs of whatever made the expected result, and gives the verdict on all
// ranges.
Outcome conclude(std::span<JudgedRange> ranges, const Experiment& experiment, Activity& activity,
                 const std::function<NudgedRun(const Variant&)>& run_of);

}  // namespace clc::replay
