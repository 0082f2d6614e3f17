#pragma once

#include "icd_layer/snapshot/snapshot.hpp"
#include "launch/memory_ranges.hpp"

namespace clc::layer {

inline bool checks_nonfinite() { return options().snapshots == Options::Snapshots::kNonfinite; }

// One launch under --snapshot nonfinite.
class NonfiniteCheck {
 public:
  // Works out the types of the plan's memory. Throws Error.
  NonfiniteCheck(const Launch& launch, const SnapshotPlan& plan);

  // Records the snapshot if the launch is the process's first to write an infinity, or a NaN. Else it records
  // only what it could not see. The window is that of record_outputs. Throws Error.
  void keep_if_first(const SnapshotPlan& plan, uint64_t serial, RegionCopies before, RegionCopies after,
                     uint64_t window_begin_ns = 0, uint64_t window_end_ns = 0) const;

 private:
  format::Process known_;  // as much of this process as the ranges refer to
  std::vector<MemoryRange> ranges_;
};

}  // namespace clc::layer
