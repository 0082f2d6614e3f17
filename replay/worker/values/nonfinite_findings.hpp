#pragma once

#include "replay/worker/values/note_taking.hpp"

namespace clc::replay {

// The operations that made the NaNs and infinities of a launch's result, which the device holds and is left
// with.
std::vector<Finding> nonfinite_findings(Execution& execution, const Reach& reach, const SavedMemory& start,
                                        const SavedMemory& result);

}  // namespace clc::replay
