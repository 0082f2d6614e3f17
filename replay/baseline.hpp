#pragma once

#include "replay/findings.hpp"

namespace clc::replay {

// The benchmarks in an earlier run's JSON.
class Baseline {
 public:
  // Throws Error if the file holds none.
  explicit Baseline(const fs::path& path, bool cold);

  // The timing of the same kernel and global size; where there are several, the most alike.
  std::optional<Pace> find(const Task& task, const Target& target) const;

 private:
  struct Entry {
    std::string kernel;
    std::string program;
    std::string device;
    std::vector<uint64_t> global;
    std::vector<uint64_t> local;
    uint64_t launch = 0;
    Pace pace;
  };

  std::vector<Entry> entries_;
};

}  // namespace clc::replay
