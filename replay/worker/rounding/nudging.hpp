#pragma once

#include "replay/worker/rounding/judged_range.hpp"

namespace clc::replay {

// Gives each doubt its reach by moving the inputs of `witness`, for a kernel that takes no probes. Failures
// throw Refusal.
void measure_by_nudging(Execution& execution, const Variant& witness, std::span<JudgedRange> ranges);

}  // namespace clc::replay
