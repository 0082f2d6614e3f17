#pragma once

#include "replay/experiments/findings.hpp"

namespace clc::replay {

// What to compare with: the benchmarks of an earlier run, or a capture, whose launches then take turns with
// this one's.
struct Baseline {
  struct Entry {
    std::string kernel;
    std::string program;
    std::string device;
    std::vector<uint64_t> global;
    std::vector<uint64_t> local;
    uint64_t launch = 0;
    Pace pace;
    // Of a capture, in place of `device` and `pace`.
    LaunchRef snapshot;
    size_t place_in_kernel = 0;
  };

  // The timing of the same kernel and global size; where there are several, the most alike.
  std::optional<Pace> find(const Task& task, const Target& target, Listener& listener) const;

  // Of the capture's snapshots of that kernel, the one most like this launch. At another global size only if
  // it has the same place among the kernel's launches.
  std::optional<LaunchRef> counterpart_of(const Task& task) const;

  bool has_timed(const Group& group, uint64_t launch) const;

  std::vector<Entry> entries;
  std::shared_ptr<const format::Capture> capture;
};

// Throws Error if it has no snapshot.
Baseline baseline_of_capture(const fs::path& folder, Listener& listener);

}  // namespace clc::replay
