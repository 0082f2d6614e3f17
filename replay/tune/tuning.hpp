#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Tunes each selected kernel, at the work size where it spent the most time. A chain's kernel is tuned on
// samples of its launches, and the best configuration is then verified and timed on the whole chain.
Conductor prepare(const Tune& study, const Plan& plan);

}  // namespace clc::replay
