#pragma once

#include <memory>

#include "common/base/file.hpp"
#include "format/schema/lane_block.hpp"

namespace clc::format {

// What a process that is running, or did not exit, has in its lanes. The journal may have some of it too.
struct LeftInLanes {
  std::unique_ptr<LaneBlocks> blocks;
  LaneRecords records;        // they point into the blocks
  size_t unused_serials = 0;  // at most: those that threads had taken and not yet written
  std::string damage;
};

LeftInLanes read_lanes(const fs::path& process_folder);

}  // namespace clc::format
