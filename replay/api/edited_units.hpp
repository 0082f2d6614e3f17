#pragma once

#include "replay/plan/plan.hpp"
#include "results/report.hpp"

namespace clc::replay {

// The text that --source has compiled, so that a report can show it once the file has changed or is gone.
std::vector<results::EditedUnit> edited_units(const Plan& plan);

}  // namespace clc::replay
