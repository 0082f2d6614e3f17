#include "replay/worker/layout.hpp"

#include <algorithm>

namespace clc::replay {

std::vector<Block> blocks_over(const format::Process& process, std::span<const format::Area> regions) {
  std::multimap<std::pair<format::Id, uint64_t>, Extent> by_place;
  for (size_t i = 0; i < regions.size(); ++i)
    by_place.emplace(std::pair(regions[i].memory, regions[i].offset),
                     Extent{i, regions[i].offset, regions[i].end()});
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

View view_of(const MemoryRange& range) {
  return {range.argument.value(), range.memory, range.offset, range.memory->offset + range.memory->size,
          range.region};
}

std::vector<Block> lay_out(const CapturedLaunch& launch) {
  std::vector<format::Area> regions;
  for (const format::Region& region : launch.launch.snapshot->inputs.regions) {
    const format::Memory& memory = launch.process.memory.at(region.memory());
    regions.push_back({memory.allocation, memory.offset, memory.size});
  }
  std::vector<Block> blocks = blocks_over(launch.process, regions);
  for (const MemoryRange& range : launch.ranges) {
    if (!range.argument) continue;
    const auto holds_it = [&](const Block& block) {
      return std::ranges::count(block.regions, range.region, &Extent::region) > 0;
    };
    std::ranges::find_if(blocks, holds_it)->views.push_back(view_of(range));
  }
  return blocks;
}

}  // namespace clc::replay
