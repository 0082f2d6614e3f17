#pragma once

#include "launch/judge.hpp"

namespace clc::replay {

// One range of a result, as it is being judged.
struct JudgedRange {
  const MemoryRange& range;
  Standard standard;
  // From the device, at the moment that the range is about.
  std::function<std::vector<std::byte>(uint64_t from, uint64_t count)> read;
  Comparison comparison;
  std::vector<Doubt> doubts;
  bool is_fixed_point = false;
  std::optional<Rule> rule;  // under which it would pass
};

// One run with nudged inputs, from this seed. It calls `observe` with each range's index, when the device
// holds it.
using NudgedRun = std::function<void(uint64_t seed, const std::function<void(size_t)>& observe)>;

// Gives each doubt its spread. The memory on the device is then another. Failures throw Refusal.
void measure_rounding(std::span<JudgedRange> ranges, const NudgedRun& run_nudged);

}  // namespace clc::replay
