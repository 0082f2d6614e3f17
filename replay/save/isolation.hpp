#pragma once

#include "common/base/scratch_folder.hpp"
#include "replay/plan/replayer.hpp"

namespace clc::replay {

// Launches of a chain, each with a snapshot of its own, so that what works on one launch works on them.
class Isolation {
 public:
  // Runs the chain up to the last of them, as `variant` has it on `device`.
  Isolation(Replayer& replayer, const Workload& chain, const std::set<uint64_t>& launches,
            const Variant& variant, const Target& device);

  const format::Capture& capture() const { return *capture_; }
  // Those that were reached.
  std::vector<LaunchRef> launches;

 private:
  ScratchFolder scratch_;
  std::optional<format::Capture> capture_;
};

// Of the changed kernels at each of their sizes: the first launch, the last, and the one that took longest.
std::set<uint64_t> samples_of(const Workload& chain);

}  // namespace clc::replay
