#pragma once

#include <span>

#include "replay/engine/tally.hpp"

namespace clc::replay {

// The samples of one run, laid out as in probe/runtime/counts.h.
struct SampledWords {
  std::span<const uint64_t> words;
  uint32_t depth = 0;
  Widths widths;
  uint64_t row_length = 1;  // neighbours along the first axis
  size_t axes = 1;
};

// One for each of the listing's samples.
std::vector<Pattern> patterns_in(const SampledWords& samples, const probe::Listing& listing);

constexpr uint64_t kCacheLine = 64;

}  // namespace clc::replay
