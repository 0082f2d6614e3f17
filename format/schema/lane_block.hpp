#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string_view>
#include <vector>

namespace clc::format {

// Launches and timings of one thread that wait for their place in the journal. A process's file of lanes is
// an array of these.
class LaneBlock {
 public:
  static constexpr size_t kSize = 16 << 10;
  static constexpr size_t kLargestPayload = 4200;

  bool has_room() const { return filled() + sizeof(uint16_t) + kLargestPayload <= records_.size(); }
  // Tells a reader that a kill from now to the next append may leave a serial unused.
  void announce_launch() { is_taking_serial_ = 1; }
  bool is_taking_serial() const { return is_taking_serial_ != 0; }
  // The payload is `head` and then `tail`. It is there whole or not at all, whenever the process is killed.
  void append(std::string_view head, std::string_view tail);
  void clear() { commit(0, 0); }

  // Throws Error unless the records are those that were appended.
  void check() const;
  std::string_view records() const { return {records_.data(), filled()}; }

 private:
  uint32_t filled() const { return static_cast<uint32_t>(committed_); }
  uint32_t checksum() const { return committed_ >> 32; }
  void commit(uint32_t filled, uint32_t checksum) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    std::atomic_ref(committed_).store(uint64_t{checksum} << 32 | filled, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  uint64_t committed_;
  uint64_t is_taking_serial_;
  std::array<char, kSize - 2 * sizeof(uint64_t)> records_;
};
static_assert(sizeof(LaneBlock) == LaneBlock::kSize);

// A lane fills one of its two blocks while the other is being moved to the journal.
constexpr size_t kLanes = 16;
using LaneBlocks = std::array<LaneBlock, 2 * kLanes>;

// The payloads of some blocks, in the journal's order: the launches by serial, and then the rest.
struct LaneRecords {
  // Throws Error for what no writer makes.
  void gather(std::span<const LaneBlock> blocks);

  uint64_t first_serial = 0;
  std::vector<std::string_view> launches;  // empty where no block has that serial
  std::vector<std::string_view> others;
};

}  // namespace clc::format
