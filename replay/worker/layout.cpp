#include "replay/worker/layout.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace clc::replay {
namespace {

std::vector<Block> blocks_of(const format::Process& process, const format::Snapshot& snapshot) {
  std::multimap<std::pair<format::Id, uint64_t>, Extent> by_place;
  for (size_t i = 0; i < snapshot.inputs.regions.size(); ++i) {
    const format::Region& region = snapshot.inputs.regions[i];
    const format::Memory& memory = process.memory.at(region.memory());
    const uint64_t end = memory.offset + process.contents.at(region.content()).size;
    if (end < memory.offset) fail("the snapshot is damaged: a region lies outside its allocation");
    by_place.emplace(std::pair(memory.allocation, memory.offset), Extent{i, memory.offset, end});
  }
  std::vector<Block> blocks;
  for (const auto& [place, extent] : by_place) {
    const format::Memory* allocation = &process.memory.at(place.first);
    if (blocks.empty() || blocks.back().allocation != allocation || blocks.back().end <= extent.begin) {
      blocks.push_back({allocation, extent.begin});
    }
    blocks.back().end = std::max(blocks.back().end, extent.end);
    blocks.back().regions.push_back(extent);
  }
  return blocks;
}

// Returns false if no region holds the view.
bool place_view(View view, std::vector<Block>& blocks) {
  for (Block& block : blocks) {
    if (block.allocation->id != view.memory->allocation) continue;
    for (const Extent& extent : block.regions) {
      if (view.begin < extent.begin || view.end > extent.end || view.begin > view.end) continue;
      view.region = extent.region;
      block.views.push_back(view);
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Block> lay_out(const format::Process& process, const format::Snapshot& snapshot,
                           std::span<const TypedArgument> arguments) {
  std::vector<Block> blocks = blocks_of(process, snapshot);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const format::Memory* memory = arguments[i].memory;
    if (memory == nullptr) continue;
    const uint64_t inside = format::is_pointer_memory(memory->kind) ? arguments[i].offset : 0;
    if (!place_view({i, memory, memory->offset + inside, memory->offset + memory->size}, blocks)) {
      fail("the snapshot does not hold the memory of argument {}", arguments[i].name);
    }
  }
  return blocks;
}

}  // namespace clc::replay
