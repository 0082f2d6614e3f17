#pragma once

#include "launch/captured_launch.hpp"

namespace clc::replay {

// Oclgrind keeps about 50 bytes for each byte in which it looks for races.
inline bool is_small_enough_for_races(const CapturedLaunch& launch) {
  constexpr uint64_t kMostBytes = 64 << 20;
  uint64_t bytes = 0;
  for (const format::Region& region : launch.launch.snapshot->inputs.regions)
    bytes += launch.process.memory.at(region.memory()).size;
  return bytes <= kMostBytes;
}

}  // namespace clc::replay
