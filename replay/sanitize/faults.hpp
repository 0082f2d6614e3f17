#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

struct FaultSearch {
  const Target* device = nullptr;  // by default, the replayer's
  bool only_bounds = false;
};

// What the sanitizer finds in a workload, with the request's rules applied. Nothing is run twice.
const Sanitizing& find_faults(Replayer& replayer, const Workload& workload, const Variant& variant,
                              FaultSearch search = {});

// The faults of `own` that `other` has no counterpart for, though lines may have moved.
std::vector<Finding> faults_beyond(const Sanitizing& own, const Sanitizing& other);

}  // namespace clc::replay
