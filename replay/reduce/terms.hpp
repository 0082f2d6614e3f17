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
  std::vector<Finding> findings;  // to keep the first of, in place of the failure
};

struct StartingPoint {
  Terms terms;
  Witness witness;
  std::set<std::string> remarks;
};

// Finds out how the launch fails, and who can vouch for it. Throws Error if nobody can.
StartingPoint find_terms(Engine& engine, const ReductionOrder& order, const CapturedLaunch& captured);

// Asks Oclgrind too from now on, if the best is small enough for it by now. Throws Error if it finds a fault.
void add_second_opinion(Shrinker& shrinker);

}  // namespace clc::replay
