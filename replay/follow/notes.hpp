#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

// One way to run a workload.
struct Side {
  Variant variant;
  const Target* device = nullptr;
  std::string name;  // "in the original", "on device 1"
};

// If the worker dies, there is one, which says so.
std::vector<Trail> trails_of(Replayer& replayer, const Workload& workload, const Side& side,
                             const TakeNotes& job);

// The first wrong number of a range.
Spot first_wrong_in(const RangeComparison& difference);

// Follows a work-item of one of the workload's launches, as the replayer runs it. Empty if its edit or its
// inputs are in no file.
std::string follow_command(const Replayer& replayer, const Workload& workload, uint64_t launch,
                           const WorkSize& work_item);

}  // namespace clc::replay
