#include "icd_layer/core/lanes.hpp"

namespace clc::layer {

size_t Lanes::own_index() {
  uint32_t& number = ThreadState::own().lane_number;
  if (number == 0) number = ++threads_;
  return number % format::kLanes;
}

void Lanes::open(const fs::path& process_folder) {
  const NoCancellation no_cancellation;
  try {
    if (may_open_ && !file_) file_.emplace(process_folder);
  } catch (const Error&) {
    may_open_ = false;  // the journal alone is slower, and no less whole
  }
  are_open_ = may_open_;
}

void Lanes::make_room(format::JournalWriter& journal) {
  // Another thread may have been first.
  if (try_writing([](const format::LaneBlock&) {}) == Outcome::kFull) move_to(journal);
}

void Lanes::move_to(format::JournalWriter& journal) {
  // A serial is taken and written under one lock, so with all of them held, none is missing.
  for (Lane& lane : lanes_) lane.mutex.lock();
  const std::span filled(&file_->blocks()[filling_], format::kLanes);
  filling_ = format::kLanes - filling_;
  for (Lane& lane : lanes_) lane.mutex.unlock();

  try {
    moving_.gather(filled);
    journal.append(moving_);
  } catch (const std::exception&) {
    // Readers find them where they are.
    are_open_ = may_open_ = false;
    throw;
  }
  for (format::LaneBlock& block : filled) {
    if (!block.records().empty()) block.clear();
  }
}

void Lanes::close_for_good(format::JournalWriter& journal) {
  close(journal);
  if (std::exchange(may_open_, false) && file_) file_->remove();
}

}  // namespace clc::layer
