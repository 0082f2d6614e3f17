#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

// What Oclgrind executes for the workload. Of a lone launch that takes too long, the first and last
// work-group. Returns one list for each variant, all of the same scope.
std::vector<std::vector<Counter>> operation_counts(Replayer& replayer, const Workload& workload,
                                                   std::span<const Variant> variants);

}  // namespace clc::replay
