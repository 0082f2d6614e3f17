#pragma once

#include "launch/captured_launch.hpp"

namespace clc::replay {

// The part of an allocation that one argument is given.
struct View {
  size_t argument = 0;
  const format::Memory* memory = nullptr;
  uint64_t begin = 0;  // in the allocation, as is `end`
  uint64_t end = 0;
  size_t region = 0;  // the snapshot's region that holds it
};

struct Extent {
  size_t region = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
};

// Regions of a snapshot that overlap, and so must share their storage.
struct Block {
  const format::Memory* allocation = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::vector<Extent> regions;
  std::vector<View> views;

  uint64_t size() const { return end - begin; }
};

// By allocation, and then by offset. They have no views yet.
std::vector<Block> blocks_over(const format::Process& process, std::span<const format::Area> regions);
// Of a memory argument.
View view_of(const MemoryRange& range);

std::vector<Block> lay_out(const CapturedLaunch& launch);

}  // namespace clc::replay
