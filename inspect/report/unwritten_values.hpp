#pragma once

#include "inspect/diff/diff.hpp"

namespace clc::inspect {

// A diff is of memory as it was captured, and quotes values. This takes out those that nothing wrote.
void hide_unwritten_values(Diff& diff);

}  // namespace clc::inspect
