#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// None unless a change was verified on the survey's device, and is faster there.
std::optional<CarryOver> carry_over(const Survey& survey);

}  // namespace clc::replay
