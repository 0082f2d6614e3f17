#pragma once

#include "replay/experiments/replayer.hpp"

namespace clc::replay {

// What Oclgrind executes for the launch, or for its first and last work-group if the whole takes too long.
// Returns one list for each variant, all of the same scope.
std::vector<std::vector<Counter>> operation_counts(Replayer& replayer, LaunchRef launch,
                                                   std::span<const Variant> variants);

}  // namespace clc::replay
