#include "replay/worker/verdict.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

using Verdict = Comparison::Verdict;

// Returns why it could not, if so.
std::string try_to_measure_rounding(std::span<JudgedRange> ranges, const Experiment& experiment,
                                    const std::function<NudgedRun(const Variant&)>& run_of) {
  // What made the expected result says how much of it is rounding. An edit must not excuse itself.
  const Variant& tried = experiment.variants.at(0);
  std::vector<Variant> witnesses{experiment.result_to_expect.empty() ? Variant() : tried};
  if (!experiment.expected_arguments.empty()) witnesses = {{.arguments = tried.arguments}};
  // The captured work-group may be too large for this device.
  if (!tried.local.empty() || tried.driver_picks_local)
    witnesses.push_back({.local = tried.local,
                         .driver_picks_local = tried.driver_picks_local,
                         .global = tried.global,
                         .arguments = tried.arguments});
  std::string obstacle;
  for (const Variant& witness : witnesses) {
    try {
      measure_rounding(ranges, run_of(witness));
      return "";
    } catch (const Refusal& refusal) {
      obstacle = refusal.outcome.reason;
    }
  }
  return obstacle;
}

}  // namespace

void judge_range(JudgedRange& judged, const RangePair& pair, const std::string& kernel,
                 const std::string& name) {
  if (judged.standard.ignored) return;
  judged.comparison = judge(judged.standard, pair, &judged.doubts);
  if (judged.comparison.verdict <= Verdict::kClose) return;
  MemoryRange named = judged.range;
  named.name = name;
  judged.rule = settling_rule(kernel, named, judged.standard, pair, judged.comparison);
}

Outcome conclude(std::span<JudgedRange> ranges, const Experiment& experiment, Activity& activity,
                 const std::function<NudgedRun(const Variant&)>& run_of) {
  std::string obstacle;
  if (experiment.measures_rounding &&
      !std::ranges::all_of(ranges, &std::vector<Doubt>::empty, &JudgedRange::doubts)) {
    activity.has_nudged_inputs = true;
    obstacle = try_to_measure_rounding(ranges, experiment, run_of);
    activity.has_nudged_inputs = false;
  }

  Outcome outcome;
  std::vector<std::string> beyond;
  std::vector<std::string> within;
  std::vector<std::string> ruled_out;
  for (auto& [label, range, standard, read, found, doubts, is_fixed_point, rule] : ranges) {
    if (standard.ignored) outcome.ignored.push_back(label);
    if (standard.ignored && experiment.judges(range.argument)) ruled_out.push_back(label);
    if (found.verdict == Verdict::kExact) continue;
    settle(found, *standard.type, range.size(), doubts, is_fixed_point);
    const bool is_wrong = found.verdict == Verdict::kMismatch;
    const std::string why_untyped = standard.type == range.type ? range.why_untyped : "";
    (is_wrong ? beyond : within).push_back(label + ": " + describe(found) + untyped_remark(why_untyped));
    outcome.differences.push_back({label, found, why_untyped, is_wrong ? rule : std::nullopt});
  }
  if (!beyond.empty() && !obstacle.empty())
    beyond.push_back("its rounding could not be measured: " + obstacle);
  if (!ruled_out.empty()) within.push_back("a rule ignores " + join(ruled_out, ", "));
  outcome.status = !beyond.empty() ? Status::kMismatch : within.empty() ? Status::kExact : Status::kClose;
  if (outcome.ignored.size() == ranges.size()) outcome.status = Status::kUnverified;
  outcome.reason = join(beyond.empty() ? within : beyond, "; ");
  return outcome;
}

}  // namespace clc::replay
