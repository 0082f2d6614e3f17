#pragma once

#include "replay/plan/replayer.hpp"
#include "replay/reduce/shrinker.hpp"

namespace clc::replay {

struct ReductionOrder {
  const Reduce& study;
  Replayer& replayer;  // with no reference, any device that gets it right is one
  LaunchRef launch;
  const Evidence& failure;
  const std::atomic<bool>& interrupted;
  fs::path drivers_cache;
};

struct StartingPoint {
  Terms terms;
  Witness witness;
  std::set<std::string> remarks;
};

// Finds out how the launch fails, and who can vouch for it. Throws Error if nobody can.
StartingPoint find_terms(Engine& engine, const ReductionOrder& order, const CapturedLaunch& captured);

// Has the checker see all work-groups from now on, if the best is quick enough by now. Throws Error if it
// then finds a fault.
void check_whole_launch(Shrinker& shrinker);

}  // namespace clc::replay
