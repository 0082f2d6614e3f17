#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// Times the variants in turns, each run from the starting memory. `rival` is the job's.
Measurement measure(Execution& execution, const Time& job, Execution* rival);

}  // namespace clc::replay
