#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Counts each selected kernel on a typical launch of the size at which it spent the most time, or through a
// chain.
Conductor prepare(const Lines& study, const Plan& plan);

}  // namespace clc::replay
