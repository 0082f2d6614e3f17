#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Looks for faults in every selected launch, and in the host's calls.
Conductor prepare(const Sanitize& study, const Plan& plan);

}  // namespace clc::replay
