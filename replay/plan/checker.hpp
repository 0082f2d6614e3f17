#pragma once

#include "replay/engine/workload.hpp"

namespace clc::replay {

// Oclgrind keeps about 50 bytes for each byte in which it looks for races.
inline bool is_small_enough_for_races(const Workload& workload) {
  constexpr uint64_t kMostBytes = 64 << 20;
  uint64_t bytes = 0;
  if (workload.is_chain) {
    for (const auto& [id, memory] : workload.process->memory)
      bytes += id == memory.allocation ? memory.size : 0;
  } else {
    for (const format::Region& region : workload.first_launch().snapshot->inputs.regions)
      bytes += workload.process->memory.at(region.memory()).size;
  }
  return bytes <= kMostBytes;
}

}  // namespace clc::replay
