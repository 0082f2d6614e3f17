#pragma once

#include "replay/plan/survey.hpp"

// Launches of one kernel and size can differ a thousandfold in time, as when most of them return early.
namespace clc::replay {

// How far one launch's time stands for its group's.
struct Representation {
  double weight = 0;  // the group took as long as this many of it
  bool is_typical = true;
  std::optional<double> captured_ns;  // its own
  std::optional<double> mean_ns;      // of the group
};

// The group's snapshots, the one whose captured time is the most typical first.
std::vector<LaunchRef> by_typicality(const Group& group);

// `replayed_ns` is the launch's time on the device that captured it, if that is where it was replayed.
Representation representation_of(const Group& group, const format::Launch& launch,
                                 std::optional<double> replayed_ns);

// Each chain that ran. Of each group, the most typical launch that ran, if this shard has the most typical of
// all.
std::vector<Result*> typical_results(std::span<Result> results, const Request& request,
                                     const std::function<bool(const Group&, LaunchRef)>& is_preferred = {});

}  // namespace clc::replay
