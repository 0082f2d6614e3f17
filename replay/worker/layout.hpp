#pragma once

#include "launch/chain/chain.hpp"

namespace clc::replay {

// The part of an allocation that one argument is given.
struct View {
  size_t argument = 0;
  const format::Memory* memory = nullptr;
  uint64_t begin = 0;  // in the allocation, as is `end`
  uint64_t end = 0;
};

// Stretches of an allocation that overlap, and so must share their storage.
struct Block {
  const format::Memory* allocation = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::vector<View> views;
  // Steps of the chain.
  size_t first_use = SIZE_MAX;
  size_t last_use = 0;

  uint64_t size() const { return end - begin; }
};

// All memory of a chain.
struct Layout {
  explicit Layout(const Chain& chain);
  Layout() = default;

  // The index of the block that holds it.
  size_t block_of(const Area& area) const;

  std::vector<Block> blocks;  // by allocation, and then by offset
};

// The first and the last step in which each block must exist. Memory that pointers may lead to lives as long
// as it did in the application.
std::vector<std::pair<size_t, size_t>> lifetimes(const Chain& chain, const Layout& layout);

// Of a memory argument.
inline View view_of(const MemoryRange& range) {
  return {range.argument.value(), range.memory, range.offset, range.memory->offset + range.memory->size};
}
inline Area area_of(const MemoryRange& range) {
  return {range.memory->allocation, range.offset, range.size()};
}
inline Area area_of(const format::Process& process, const format::Region& region) {
  const format::Memory& view = process.memory.at(region.memory());
  return {view.allocation, view.offset, view.size};
}

}  // namespace clc::replay
