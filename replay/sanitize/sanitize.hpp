#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Looks for faults in every selected launch.
Conductor prepare(const Sanitize& study, const Plan& plan);

}  // namespace clc::replay
