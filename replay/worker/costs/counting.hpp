#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// One for each of the workload's kernels that its variant applies to.
std::vector<Tally> count_lines(Execution& execution, const Count& job);

}  // namespace clc::replay
