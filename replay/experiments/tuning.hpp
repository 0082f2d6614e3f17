#pragma once

#include "replay/experiments/findings.hpp"
#include "replay/experiments/replayer.hpp"

namespace clc::replay {

// Throws Error if a --tune names a macro that no selected source uses.
void check_tuned_macros(const format::Capture& capture, const Plan& plan, const Settings& settings);

// Tunes each kernel among `results`, which are all of the replayer's device, at the work size where it
// spent the most time.
void run_tuning(Replayer& replayer, std::span<const Result> results, const Plan& plan,
                const Settings& settings, Findings& findings);

}  // namespace clc::replay
