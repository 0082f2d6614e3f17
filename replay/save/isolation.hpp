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

// Lone launches that stand for a workload: itself, or those samples of a chain, with the original's memory.
class Samples {
 public:
  // A chain runs on the first of `devices` that takes it.
  Samples(Replayer& whole, const Workload& workload, std::initializer_list<const Target*> devices);
  // On the target, or else, as the captured sizes may be too large for that, on the captured device.
  Samples(Replayer& whole, const Workload& workload)
      : Samples(whole, workload,
                {&whole.target, workload.is_chain ? whole.captured_device(workload) : nullptr}) {}

  Replayer& replayer() { return own_ ? *own_ : whole_; }

  std::vector<LaunchRef> launches;  // none unless all could be had

 private:
  Replayer& whole_;
  std::optional<Isolation> isolation_;
  std::optional<Replayer> own_;
};

}  // namespace clc::replay
