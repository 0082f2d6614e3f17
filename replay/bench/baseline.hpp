#pragma once

#include <unordered_map>

#include "replay/bench/speed.hpp"
#include "replay/engine/devices.hpp"
#include "replay/plan/plan.hpp"

namespace clc::replay {

// What to compare with: the times of an earlier run, or a capture, whose workloads then take turns with this
// one's.
class Baseline {
 public:
  // Throws Error if it has nothing to compare with.
  Baseline(const fs::path& path, const Plan& plan);

  // What an earlier run knew of a launch or a chain that it timed.
  struct Run {
    Pace pace;
    std::optional<ResultDigest> digest;
  };

  // That of the same kernel and global size; where there are several, the most alike. Null if there is none.
  const Run* find(const Task& task, const Target& target, Listener& listener) const;
  // Of the capture's workloads of that kernel, the most alike. At another global size only if it has the same
  // place among the kernel's launches.
  std::optional<Workload> counterpart_of(const Task& task) const;
  bool has_timed(const Group& group, uint64_t launch) const;

  // How many launches of its kernel came before it, in a process of any capture.
  size_t place_in_kernel(LaunchRef ref) const;

  std::unique_ptr<const format::Capture> capture;

 private:
  // A chain is known by its first launch and its length.
  struct Entry {
    std::string kernel;
    std::string program;
    WorkSize global;
    WorkSize local;
    uint64_t launch = 0;
    uint64_t length = 0;  // 0 for a lone launch
    // Of an earlier run.
    std::string device;
    Run run;
    // Of a capture.
    std::optional<Workload> workload;
    size_t place_in_kernel = 0;
  };

  void read_capture(const fs::path& folder, const Plan& plan);
  void read_times(const fs::path& file, bool cold);

  std::vector<Entry> entries_;
  mutable std::unordered_map<const format::Launch*, size_t> places_;
};

}  // namespace clc::replay
