#pragma once

#include "common/base/file.hpp"
#include "format/schema/lane_block.hpp"

namespace clc::format {

// A process's lanes, in a shared mapping, so that they outlive it as the journal does.
class LaneFile {
 public:
  // Throws Error, and then leaves no file.
  explicit LaneFile(const fs::path& process_folder);
  LaneFile(const LaneFile&) = delete;
  LaneFile& operator=(const LaneFile&) = delete;
  ~LaneFile();

  LaneBlocks& blocks() { return *blocks_; }
  // Once all that it held is in the journal.
  void remove();

 private:
  fs::path path_;
  LaneBlocks* blocks_ = nullptr;
};

}  // namespace clc::format
