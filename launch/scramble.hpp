#pragma once

#include "launch/memory_ranges.hpp"

namespace clc {

// Other inputs for a launch, on which work shows that the captured ones hide.
enum class Scramble : uint8_t {
  kNothing,
  // Each number moves towards zero, so that an index stays in range, and zero becomes small and positive. A
  // store then shows though its place held that value, or though it added zero.
  kFloatsAndResults,  // integers only where the captured launch changed memory, since others may be indices
  kEverything,
  // For work that depends on its data, as behind a threshold or in a maximum.
  kReversed,  // the elements' order
  kRising,    // to a largest last element: 1,000 in floats, 100 in integers
  kFalling,   // to -1,000, or to 0
};

inline constexpr std::array kScrambles{Scramble::kFloatsAndResults, Scramble::kEverything,
                                       Scramble::kReversed, Scramble::kRising, Scramble::kFalling};

bool is_scrambled(const MemoryRange& range, Scramble how);

// `bytes` are the range's captured ones from `offset` on, in whole elements.
void scramble(const MemoryRange& range, Scramble how, uint64_t offset, std::span<std::byte> bytes);

}  // namespace clc
