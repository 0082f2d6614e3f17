#pragma once

#include "launch/memory_ranges.hpp"

namespace clc {

// Other inputs for a launch, in which a store shows that the captured ones hide: because the place held that
// value already, or because what is added to it is zero.
enum class Scramble : uint8_t {
  kNothing,
  kFloatsAndResults,  // integers only where the captured launch changed memory, since others may be indices
  kEverything,
};

bool is_scrambled(const MemoryRange& range, Scramble how);

// Each number moves towards zero, so that an index stays in range, and zero becomes small and positive.
// `bytes` are whole elements of the range, from `offset` on.
void scramble(const MemoryRange& range, Scramble how, uint64_t offset, std::span<std::byte> bytes);

}  // namespace clc
