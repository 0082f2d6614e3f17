#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Gives each failing result an explanation.
Conductor prepare(const Explain& study, const Plan& plan);

Explanation explain_failure(Replayer& replayer, const Workload& workload, const Evidence& failure);

}  // namespace clc::replay
