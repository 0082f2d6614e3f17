#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Shrinks the first failure into a reproducer; of a chain, its first launch that fails alone. Throws Error
// where there is nothing sound to start from.
Conductor prepare(const Reduce& study, const Plan& plan);

}  // namespace clc::replay
