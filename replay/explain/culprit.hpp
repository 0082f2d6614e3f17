#pragma once

#include "replay/save/isolation.hpp"

namespace clc::replay {

// A launch of a failing chain that fails alone too, from inputs that are right as far as can be known.
struct Culprit {
  std::shared_ptr<const Isolation> isolation;  // null where the capture has its snapshot
  std::unique_ptr<const Request> request;
  Replayer replayer;
  LaunchRef launch;
  Evidence failure;
};

// The first, if there is one. A simulator, which may be very slow, gives the right inputs only if it
// `may_simulate`.
std::unique_ptr<Culprit> find_culprit(Replayer& replayer, const Workload& chain, const Evidence& failure,
                                      bool may_simulate, size_t most_launches = SIZE_MAX);

}  // namespace clc::replay
