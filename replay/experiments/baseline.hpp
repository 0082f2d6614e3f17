#pragma once

#include "replay/experiments/findings.hpp"

namespace clc::replay {

// The benchmarks of an earlier run.
struct Baseline {
  struct Entry {
    std::string kernel;
    std::string program;
    std::string device;
    std::vector<uint64_t> global;
    std::vector<uint64_t> local;
    uint64_t launch = 0;
    Pace pace;
  };

  // The timing of the same kernel and global size; where there are several, the most alike.
  std::optional<Pace> find(const Task& task, const Target& target, Listener& listener) const;

  bool has_timed(const Group& group, uint64_t launch) const;

  std::vector<Entry> entries;
};

}  // namespace clc::replay
