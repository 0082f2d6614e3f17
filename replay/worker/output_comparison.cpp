#include "replay/worker/output_comparison.hpp"

#include "launch/nudge.hpp"
#include "replay/worker/saved_result.hpp"
#include "replay/worker/verdict.hpp"

namespace clc::replay {
namespace {

std::string label_of(const MemoryRange& range) {
  if (range.role == MemoryRange::Role::kArgument) return range.name;
  if (range.role == MemoryRange::Role::kBeforePointer) return "the " + range.name;
  return fmt::format("allocation {}", range.memory->allocation);
}

RangePair pair_of(const JudgedRange& judged, const LaunchMemory& memory, const Fingerprint& actual,
                  const Experiment& experiment) {
  const MemoryRange& range = judged.range;
  // The kernel may store pointers, and have none to store here.
  const auto check_pointers = [&](uint64_t, ByteView expected, ByteView) { memory.check_pointers(expected); };
  return {experiment.result_to_expect.empty() ? range.after.value().hashed()
                                              : saved_range(range, experiment.result_to_expect),
          {actual.at(range.region), range.before.offset, range.size(), judged.read},
          check_pointers};
}

void run_nudged(const LaunchReplay& replay, const Variant& variant, const Rules& rules,
                std::span<const JudgedRange> ranges, uint64_t seed) {
  LaunchMemory& memory = replay.session.memory;
  ReadyKernel kernel = replay.prepare(variant, true);
  nudge_arguments(replay.setup, replay.captured, kernel, rules, seed);
  replay.upload_inputs();
  for (const JudgedRange& judged : ranges) {
    const Type& type = *judged.standard.type;
    if (holds_floats(type))
      replay.rewrite_input(judged.range, type.size,
                           [&](std::span<std::byte> bytes) { nudge(type, bytes, ++seed); });
  }
  memory.end_overwriting();
  replay.run(kernel);
  memory.read_back();
}

}  // namespace

Outcome compare_outputs(const LaunchReplay& replay, const Fingerprint& actual, const Experiment& experiment) {
  const CapturedLaunch& captured = replay.captured;
  const LaunchMemory& memory = replay.session.memory;
  std::vector<JudgedRange> ranges;
  for (const MemoryRange& range : captured.ranges) {
    const auto read = [&](uint64_t from, uint64_t count) {
      return memory.read(range.region, range.before.offset + from, count);
    };
    JudgedRange& judged = ranges.emplace_back(
        JudgedRange{label_of(range), range,
                    experiment.rules.standard_for(captured.kernel.name, captured.arguments, range), read});
    judged.standard.ignored |= !experiment.judges(range.argument);
    if (!judged.standard.ignored)
      judge_range(judged, pair_of(judged, memory, actual, experiment), captured.kernel.name, range.name);
  }
  return conclude(ranges, experiment, replay.session.activity, [&](const Variant& witness) -> NudgedRun {
    return [&](uint64_t seed, const auto& observe) {
      run_nudged(replay, witness, experiment.rules, ranges, seed);
      for (size_t index = 0; index < ranges.size(); ++index) observe(index);
    };
  });
}

}  // namespace clc::replay
