#include "replay/worker/output_comparison.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "replay/worker/rounding.hpp"
#include "replay/worker/saved_result.hpp"

namespace clc::replay {
namespace {

using Verdict = Comparison::Verdict;

std::string label_of(const MemoryRange& range) {
  if (range.role == MemoryRange::Role::kArgument) return range.name;
  if (range.role == MemoryRange::Role::kBeforePointer) return "the " + range.name;
  return fmt::format("allocation {}", range.memory->allocation);
}

RangePair pair_of(const MemoryRange& range, const LaunchMemory& memory, const Fingerprint& actual,
                  const Experiment& experiment) {
  const auto read = [&](uint64_t from, uint64_t count) {
    return memory.read(range.region, range.before.offset + from, count);
  };
  // The kernel may store pointers, and have none to store here.
  const auto check_pointers = [&](uint64_t, ByteView expected, ByteView) { memory.check_pointers(expected); };
  return {experiment.result_to_expect.empty() ? range.after.value().hashed()
                                              : saved_range(range, experiment.result_to_expect),
          {actual.at(range.region), range.before.offset, range.size(), read},
          check_pointers};
}

// Returns why it could not, if so.
std::string try_to_measure_rounding(const LaunchReplay& replay, const Experiment& experiment,
                                    std::span<JudgedRange> ranges) {
  // What made the expected result says how much of it is rounding. An edit must not excuse itself.
  const Variant& tried = experiment.variants.at(0);
  std::vector<Variant> witnesses{experiment.result_to_expect.empty() ? Variant() : tried};
  // The captured work-group may be too large for this device.
  if (!tried.local.empty() || tried.driver_picks_local)
    witnesses.push_back({.local = tried.local, .driver_picks_local = tried.driver_picks_local});
  std::string obstacle;
  for (const Variant& witness : witnesses) {
    try {
      measure_rounding(replay, witness, experiment.rules, ranges);
      return "";
    } catch (const Refusal& refusal) {
      obstacle = refusal.outcome.reason;
    }
  }
  return obstacle;
}

}  // namespace

Outcome compare_outputs(const LaunchReplay& replay, const Fingerprint& actual, const Experiment& experiment) {
  const CapturedLaunch& captured = replay.captured;
  Outcome outcome;
  std::vector<JudgedRange> ranges;
  std::map<const MemoryRange*, std::optional<Rule>> rules;
  for (const MemoryRange& range : captured.ranges) {
    JudgedRange& judged = ranges.emplace_back(
        JudgedRange{range, experiment.rules.standard_for(captured.kernel.name, captured.arguments, range)});
    if (judged.standard.ignored) {
      outcome.ignored.push_back(label_of(range));
      continue;
    }
    const RangePair pair = pair_of(range, replay.session.memory, actual, experiment);
    judged.comparison = judge(judged.standard, pair, &judged.doubts);
    if (judged.comparison.verdict > Verdict::kClose)
      rules[&range] = settling_rule(captured.kernel.name, range, judged.standard, pair, judged.comparison);
  }
  std::string obstacle;
  if (experiment.measures_rounding &&
      !std::ranges::all_of(ranges, &std::vector<Doubt>::empty, &JudgedRange::doubts)) {
    replay.session.activity.has_nudged_inputs = true;
    obstacle = try_to_measure_rounding(replay, experiment, ranges);
    replay.session.activity.has_nudged_inputs = false;
  }

  std::vector<std::string> beyond;
  std::vector<std::string> within;
  for (auto& [range, standard, found, doubts, is_fixed_point] : ranges) {
    if (found.verdict == Verdict::kExact) continue;
    settle(found, *standard.type, range.size(), doubts, is_fixed_point);
    const bool is_wrong = found.verdict == Verdict::kMismatch;
    const std::string why_untyped = standard.type == range.type ? range.why_untyped : "";
    (is_wrong ? beyond : within)
        .push_back(label_of(range) + ": " + describe(found) + untyped_remark(why_untyped));
    outcome.differences.push_back(
        {label_of(range), found, why_untyped, is_wrong ? rules[&range] : std::nullopt});
  }
  if (!beyond.empty() && !obstacle.empty())
    beyond.push_back("its rounding could not be measured: " + obstacle);
  if (!outcome.ignored.empty()) within.push_back("a rule ignores " + join(outcome.ignored, ", "));
  outcome.status = !beyond.empty() ? Status::kMismatch : within.empty() ? Status::kExact : Status::kClose;
  if (outcome.ignored.size() == ranges.size()) outcome.status = Status::kUnverified;
  outcome.reason = join(beyond.empty() ? within : beyond, "; ");
  return outcome;
}

}  // namespace clc::replay
