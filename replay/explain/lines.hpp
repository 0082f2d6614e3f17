#pragma once

#include "replay/explain/inquiry.hpp"

namespace clc::replay {

// Adds to the explanation of a lone launch's mismatch the line at which it goes wrong, or the one that hides
// it.
void look_for_line(Inquiry& inquiry, Explanation& found);

}  // namespace clc::replay
