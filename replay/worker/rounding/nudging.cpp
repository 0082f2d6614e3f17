#include "replay/worker/rounding/nudging.hpp"

#include <cmath>

#include "common/values/values.hpp"
#include "launch/nudge.hpp"

namespace clc::replay {
namespace {

// Correct edits and drivers stay within 2, and approximate functions begin past 100.
constexpr double kSpreadsAllowed = 16;
constexpr uint64_t kUsualRuns = 8;
// Among many numbers, a few are nudged so that they cancel in every run. While no more than those are left,
// it pays to go on.
constexpr uint64_t kMostRuns = 32;
constexpr double kFewLeft = 0.05;

// Each launch rounds anew, so each has its inputs nudged.
void nudge_inputs(Execution& execution, const ReadyLaunch& ready, uint64_t& seed) {
  const CapturedLaunch& launch = ready.captured;
  const Rules& rules = execution.experiment.rules;
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const TypedArgument& argument = ready.argument(index);
    if (argument.kind != TypedArgument::Kind::kValue) continue;
    std::string bytes = argument.bytes;
    nudge(*rules.standard_for(launch.kernel.name, launch.arguments, argument.name, index, argument.type).type,
          std::as_writable_bytes(std::span(bytes)), ++seed);
    ready.set_value(index, std::move(bytes));
  }
  std::set<std::pair<format::Id, uint64_t>> nudged;  // an alias would move it twice
  for (const MemoryRange& range : launch.ranges) {
    const TypeRef type = rules.standard_for(launch.kernel.name, launch.arguments, range).type;
    if (!holds_floats(*type) || !nudged.emplace(range.memory->allocation, range.offset).second) continue;
    execution.session.memory.edit(area_of(range), piece_size(type->size),
                                  [&](uint64_t, std::span<std::byte> bytes) { nudge(*type, bytes, ++seed); });
  }
}

}  // namespace

void measure_by_nudging(Execution& execution, const Variant& witness, std::span<JudgedRange> ranges) {
  std::vector<std::pair<double, double>> extremes(count_doubts(ranges), {INFINITY, -INFINITY});
  uint64_t differing = 0;
  for (const JudgedRange& judged : ranges) differing += judged.comparison.differing;
  for (uint64_t run = 1; run <= kMostRuns; ++run) {
    uint64_t seed = run << 32;
    size_t left = 0;
    const auto observe = [&](Doubt& doubt, size_t index, const std::byte* bytes) {
      if (const double value = scalar_as_double(doubt.scalar, bytes);
          is_floating(doubt.scalar) && std::isfinite(value)) {
        auto& [low, high] = extremes[index];
        low = std::min(low, value);
        high = std::max(high, value);
        doubt.reach = kSpreadsAllowed * (high - low);
      }
      left += doubt.is_within_reach() ? 0 : 1;
    };
    Execution::Kernels kernels = execution.prepare(witness);
    execution.run(kernels,
                  {.before_launch = [&](const ReadyLaunch& launch) { nudge_inputs(execution, launch, seed); },
                   .after_step = visiting_doubts(ranges, observe)});
    // A spread only grows, so more runs could change nothing.
    if (left == 0) return;
    if (run >= kUsualRuns && (is_lost(ranges) || left > std::max(1.0, kFewLeft * differing))) return;
  }
}

}  // namespace clc::replay
