#include "format/read/lane_reader.hpp"

#include "format/read/stored_files.hpp"

namespace clc::format {

LeftInLanes read_lanes(const fs::path& process_folder) {
  LeftInLanes left;
  try {
    const fs::path path = process_folder / kLanesFile;
    if (!fs::exists(stored_status(path))) return left;
    left.blocks = std::make_unique<LaneBlocks>();
    if (open_stored(path).read_at(0, std::as_writable_bytes(std::span(*left.blocks))) != sizeof(LaneBlocks))
      left.damage = "its per-thread launch log is cut short";
    for (LaneBlock& block : *left.blocks) {
      try {
        block.check();
        left.unused_serials += block.is_taking_serial() ? 1 : 0;
      } catch (const Error& error) {
        left.damage = error.what();
        block.clear();
      }
    }
    left.records.gather(*left.blocks);
  } catch (const Error& error) {
    left = {.damage = error.what()};
  }
  return left;
}

}  // namespace clc::format
