#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Finds the work-item that stored the first wrong element, for the first mismatch of each kernel.
void name_authors(Survey& survey);

}  // namespace clc::replay
