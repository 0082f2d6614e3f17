#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// It goes by experiment, so it can take for overwritten what a kernel reads to little effect.
Observation find_overwritten(Execution& execution, const FindOverwritten& job);

}  // namespace clc::replay
