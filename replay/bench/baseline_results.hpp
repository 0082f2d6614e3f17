#pragma once

#include "replay/bench/baseline.hpp"
#include "replay/plan/survey.hpp"

namespace clc::replay {

// A build's own capture agrees with it, however wrong it is. So each result that passes must also be what the
// baseline's capture computes from equal inputs, on the same device.
void compare_results(Survey& survey, const Baseline& baseline);

}  // namespace clc::replay
