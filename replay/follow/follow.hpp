#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

Conductor prepare(const Follow& study, const Plan& plan);

}  // namespace clc::replay
