#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// For a job that asks for footprints. A launch that the probes cannot run has none.
Sanitizing find_footprints(Execution& execution, const Probe& job);

}  // namespace clc::replay
