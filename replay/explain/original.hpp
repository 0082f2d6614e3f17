#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Under --reference, two devices agree on a wrong edit as well as on a right one. So an edit that passes must
// also give the original's result on the reference, unless it lacks a fault that the original has.
void compare_edit_with_original(Survey& survey);

}  // namespace clc::replay
