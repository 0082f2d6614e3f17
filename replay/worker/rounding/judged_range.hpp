#pragma once

#include "launch/judge.hpp"
#include "replay/worker/execution.hpp"

namespace clc::replay {

// One range of a result, as it is being judged.
struct JudgedRange {
  const ChainCheck& check;
  Standard standard;
  // From the device, at the moment that the range is about.
  HashedBytes::Reader read;
  Comparison comparison;
  std::vector<Doubt> doubts;
  std::optional<Rule> rule;  // under which it would pass
  bool is_permuted = false;
};

// Is shown what a further run makes of each doubt. `index` counts those of all ranges.
using DoubtVisitor = std::function<void(Doubt& doubt, size_t index, const std::byte* value)>;

// For Watcher::after_step, in one run. The ranges are in the order of their checks.
std::function<void(const ChainStep&)> visiting_doubts(std::span<JudgedRange> ranges, DoubtVisitor visit);

size_t count_doubts(std::span<const JudgedRange> ranges);
// Whether one is wrong whatever is measured.
bool is_lost(std::span<const JudgedRange> ranges);

}  // namespace clc::replay
