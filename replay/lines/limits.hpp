#pragma once

#include "replay/engine/tally.hpp"
#include "results/lines.hpp"

namespace clc::replay {

// The estimated time of each operation, with its part of the time that memory takes to bring its data.
std::vector<double> estimated_times(const Tally& tally);

// Fills in what limits it. The kernel has its sums already.
void find_limit(const Tally& tally, bool is_on_cpu, results::KernelCosts& kernel);

}  // namespace clc::replay
