#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// Runs the workload and judges its result.
Evidence verify(Execution& execution, const Verify& job);

}  // namespace clc::replay
