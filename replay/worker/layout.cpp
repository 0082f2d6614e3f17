#include "replay/worker/layout.hpp"

#include <algorithm>

namespace clc::replay {
namespace {

std::vector<Block> blocks_of(const format::Process& process, const format::Snapshot& snapshot) {
  std::multimap<std::pair<format::Id, uint64_t>, Extent> by_place;
  for (size_t i = 0; i < snapshot.inputs.regions.size(); ++i) {
    const format::Region& region = snapshot.inputs.regions[i];
    const format::Memory& memory = process.memory.at(region.memory());
    by_place.emplace(std::pair(memory.allocation, memory.offset),
                     Extent{i, memory.offset, memory.offset + memory.size});
  }
  std::vector<Block> blocks;
  for (const auto& [place, extent] : by_place) {
    const format::Memory* allocation = &process.memory.at(place.first);
    // Pointers can be counted on from one buffer over SVM into the next.
    const uint64_t reach = format::is_pointer_memory(allocation->kind) ? 1 : 0;
    if (blocks.empty() || blocks.back().allocation != allocation ||
        blocks.back().end + reach <= extent.begin) {
      blocks.push_back({allocation, extent.begin});
    }
    blocks.back().end = std::max(blocks.back().end, extent.end);
    blocks.back().regions.push_back(extent);
  }
  return blocks;
}

}  // namespace

std::vector<Block> lay_out(const CapturedLaunch& launch) {
  std::vector<Block> blocks = blocks_of(launch.process, *launch.launch.snapshot);
  for (const MemoryRange& range : launch.ranges) {
    if (!range.argument) continue;
    const auto holds_it = [&](const Block& block) {
      return std::ranges::count(block.regions, range.region, &Extent::region) > 0;
    };
    std::ranges::find_if(blocks, holds_it)
        ->views.push_back({*range.argument, range.memory, range.offset,
                           range.memory->offset + range.memory->size, range.region});
  }
  return blocks;
}

}  // namespace clc::replay
