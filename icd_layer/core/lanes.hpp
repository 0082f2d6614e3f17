#pragma once

#include <mutex>
#include <optional>

#include "format/write/journal_writer.hpp"
#include "format/write/lane_file.hpp"
#include "icd_layer/core/brief_mutex.hpp"

namespace clc::layer {

// While several threads do nothing but launch, each writes to a block of its own, so that they do not pass
// the journal's end from core to core. Full blocks are moved to the journal, and all are before any record
// that is neither a launch nor a timing.
class Lanes {
 public:
  enum class Outcome : uint8_t { kWritten, kClosed, kFull };

  bool are_open() const { return are_open_.load(std::memory_order_relaxed); }

  // Gives `write` this thread's block, with room for a record.
  template <typename Write>
  Outcome try_writing(Write write) {
    const size_t index = own_index();
    const std::lock_guard lock(lanes_[index].mutex);
    if (!are_open_.load(std::memory_order_acquire)) return Outcome::kClosed;
    format::LaneBlock& block = file_->blocks()[filling_ + index];
    if (!block.has_room()) return Outcome::kFull;
    write(block);
    return Outcome::kWritten;
  }

  // The rest is for the holder of the journal, and throws Error if that cannot be written.

  // For a launch that could have taken a lane. Opens them once threads have often taken turns.
  void note_launch(uint32_t thread, const fs::path& process_folder) {
    if (std::exchange(last_thread_, thread) != thread && ++turns_ == kTurnsToOpen) open(process_folder);
  }
  void make_room(format::JournalWriter& journal);
  void close(format::JournalWriter& journal) {
    turns_ = 0;
    if (are_open_.load(std::memory_order_relaxed)) {
      are_open_ = false;
      move_to(journal);
    }
  }
  void close_for_good(format::JournalWriter& journal);

 private:
  static constexpr uint32_t kTurnsToOpen = 64;

  struct alignas(64) Lane {
    BriefMutex mutex;
  };

  size_t own_index();
  [[gnu::noinline]] void open(const fs::path& process_folder);
  [[gnu::noinline]] void move_to(format::JournalWriter& journal);

  std::array<Lane, format::kLanes> lanes_;

  std::atomic<bool> are_open_ = false;
  std::atomic<uint32_t> threads_ = 0;
  size_t filling_ = 0;  // the first of the blocks in use; it changes with every lane locked
  std::optional<format::LaneFile> file_;

  alignas(64) uint32_t last_thread_ = 0;
  uint32_t turns_ = 0;
  bool may_open_ = true;
  format::LaneRecords moving_;
};

}  // namespace clc::layer
