#pragma once

#include "replay/bench/speed.hpp"
#include "replay/plan/survey.hpp"

namespace clc::replay {

// Times each chain, or one launch of each group, and the gate's baseline with it. What crashes or hangs under
// repetition gets that as its result.
Conductor prepare(const Bench& study, const Plan& plan);
// Says which of the times that other studies took are too slow.
Conductor prepare(const Gate& study, const Plan& plan);

// For a time that is reported: with counters, if they are asked for.
Observation benchmark(Replayer& replayer, const Workload& workload, const std::vector<Variant>& variants,
                      const Sampling& sampling);

// For telling two variants apart.
Sampling comparison_sampling(const Request& request, double seconds);

}  // namespace clc::replay
