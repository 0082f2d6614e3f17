#pragma once

#include "probe/runtime/records.h"
#include "replay/worker/sanitizer/reach.hpp"

namespace clc::replay {

// The table, the log and the shadow memory of one probed launch. What does not fit at once is watched in
// turns, one for each run of the kernel. Failures throw Refusal.
class Shadow {
 public:
  // With no `groups`, nothing is watched that depends on their number.
  Shadow(const Device& device, const probe::Probed& probed, const Reach& reach,
         const UnwrittenBytes& unwritten, uint64_t groups);

  uint64_t passes() const { return passes_; }
  uint64_t size() const { return size_; }
  uint64_t reachable_bytes() const { return reachable_bytes_; }
  // By the number that a record has.
  const std::vector<Reachable>& regions() const { return regions_; }

  // Sets the kernel's last three arguments too.
  void begin_pass(uint64_t pass, cl_kernel kernel);
  // Of all passes so far.
  clc_log read_log() const;
  // After a pass: takes over what the kernel has written, and what it has copied that nothing wrote.
  void update(UnwrittenBytes& unwritten) const;

 private:
  // Regions that overlap share their shadow.
  struct Block {
    uint64_t granules() const { return (stretch.end - stretch.begin + (1U << shift) - 1) >> shift; }

    Stretch stretch;
    bool is_local = false;
    uint32_t shift = 0;
    uint32_t cell_words = 0;
    bool has_marks = false;
    std::vector<size_t> regions;
    std::vector<Stretch> unwritten;
    uint64_t cells = 0;  // places in the shadow
    uint64_t marks = 0;
  };

  void gather_blocks(const probe::Probed& probed, const UnwrittenBytes& unwritten);
  // Returns the size.
  uint64_t lay_out(uint64_t passes);
  uint64_t share(uint64_t whole, uint64_t passes) const { return (whole + passes - 1) / passes; }
  std::string table_for(uint64_t pass) const;
  void fill(uint64_t offset, uint64_t size, cl_ushort pattern) const;
  MemoryHandle allocate(uint64_t size, const void* contents) const;

  const Device& device_;
  const uint64_t groups_;
  const uint64_t group_words_;
  std::vector<Reachable> regions_;
  size_t first_allocation_ = 0;
  std::vector<Block> blocks_;
  uint64_t reachable_bytes_ = 0;
  uint64_t passes_ = 1;
  uint64_t size_ = 0;
  MemoryHandle table_;
  MemoryHandle log_;
  MemoryHandle shadow_;
};

}  // namespace clc::replay
