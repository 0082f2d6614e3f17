#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

// Of a chain that mismatches. Unless a snapshot has shown it, that takes a second run to hold this one
// against.
void find_first_difference(Replayer& replayer, const Workload& chain, Evidence& evidence);

}  // namespace clc::replay
