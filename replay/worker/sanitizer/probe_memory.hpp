#pragma once

#include "probe/runtime/records.h"
#include "replay/worker/sanitizer/reach.hpp"

namespace clc::replay {

// The table of regions, the log and the shadow memory, which a probed kernel takes as its last three
// arguments. Failures throw Refusal.
class ProbeMemory {
 public:
  // By the number that a record has.
  const std::vector<Reachable>& regions() const { return regions_; }
  // Of all runs so far.
  clc_log read_log() const;

 protected:
  // So that no place is 0, and each suits any type.
  static constexpr uint64_t kAlignment = 64;

  ProbeMemory(const Device& device, const probe::Probed& probed, const Reach& reach);

  // Without their places in the shadow.
  std::vector<clc_row> rows() const;
  void allocate_shadow(uint64_t size) { shadow_ = allocate(size, nullptr); }
  void fill_shadow(uint64_t offset, uint64_t size, cl_ushort pattern) const;
  void read_shadow(uint64_t offset, std::span<std::byte> into) const;
  void hand_to(cl_kernel kernel, clc_table head, std::span<const clc_row> rows);

  const Device& device_;
  std::vector<Reachable> regions_;
  size_t first_allocation_ = 0;
  MemoryHandle shadow_;

 private:
  MemoryHandle allocate(uint64_t size, const void* contents) const;

  MemoryHandle table_;
  MemoryHandle log_;
};

}  // namespace clc::replay
