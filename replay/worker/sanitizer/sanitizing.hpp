#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// Runs each launch of the workload with the sanitizer's probes, and then as it is, to see that they change
// nothing.
Sanitizing sanitize(Execution& execution, const Probe& job);

}  // namespace clc::replay
