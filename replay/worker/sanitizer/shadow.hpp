#pragma once

#include "replay/worker/sanitizer/probe_memory.hpp"

namespace clc::replay {

// The sanitizer's shadow memory for one launch. What does not fit at once is watched in
// turns, one for each run of the kernel.
class Shadow : public ProbeMemory {
 public:
  // With no `groups`, nothing is watched that depends on their number.
  Shadow(const Device& device, const probe::Probed& probed, const Reach& reach,
         const UnwrittenBytes& unwritten, uint64_t groups);

  uint64_t passes() const { return passes_; }
  uint64_t size() const { return size_; }
  uint64_t reachable_bytes() const { return reachable_bytes_; }

  // Sets the kernel's last three arguments too.
  void begin_pass(uint64_t pass, cl_kernel kernel);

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
  std::vector<clc_row> rows_for(uint64_t pass) const;

  const uint64_t groups_;
  const uint64_t group_words_;

  std::vector<Block> blocks_;
  uint64_t reachable_bytes_ = 0;
  uint64_t passes_ = 1;
  uint64_t size_ = 0;
};

}  // namespace clc::replay
