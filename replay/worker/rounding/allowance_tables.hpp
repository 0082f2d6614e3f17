#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// Fills the job's folder, as launch/allowances.hpp has it. Failures throw Refusal.
void write_allowances(Execution& execution, const MeasureAllowances& job);

}  // namespace clc::replay
