#include "replay/experiments/explain/explain.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "replay/experiments/explain/suspects.hpp"

namespace clc::replay {
namespace {

// A kernel may fail thousands of times.
constexpr double kSecondsForKernel = 120;

bool is_slightly_off(const Outcome& failure) {
  constexpr double kSlight = 0.05;
  return failure.status == Status::kMismatch &&
         std::ranges::all_of(failure.differences, [](const RangeComparison& each) {
           return each.comparison.relative_l2 < kSlight &&
                  (each.comparison.max_ulp > 0 || each.comparison.far_off * 10 <= each.comparison.differing);
         });
}

std::string next_step_without_cause(Inquiry& inquiry) {
  if (inquiry.failure.status == Status::kBuildFailed) return "read the build log";
  if (inquiry.replayer.settings.changes_launches() && inquiry.retry({}).passed())
    return "the launch passes as captured, so look at what the change computes";
  if (is_only_reordered(inquiry.failure))
    return "only the order of the elements differs; if it does not matter, say so with the rule below";
  if (inquiry.replayer.engine.checker() == nullptr)
    return "install Oclgrind (Debian's oclgrind), and explain again";
  return fmt::format("shrink it: --launches {} --reduce FOLDER", inquiry.captured.launch.number);
}

Explanation without_cause(Inquiry& inquiry) {
  std::vector<std::string> parts;
  if (!inquiry.ruled_out.empty()) parts.push_back("ruled out: " + join(inquiry.ruled_out, ", "));
  parts.insert(parts.end(), inquiry.not_tried.begin(), inquiry.not_tried.end());
  return {Cause::kUnknown, join(parts, "; "), next_step_without_cause(inquiry)};
}

// A kernel's own faults come first, since they make its result follow anything: the optimiser, the addresses
// or the work-group size. Only a slight, steady error is tried for approximations before the slow checker.
Explanation explain(Inquiry& inquiry) {
  const Finding varies = suspect_nondeterminism(inquiry);
  const bool is_slight = !varies && is_slightly_off(inquiry.failure);
  if (Finding found = is_slight ? suspect_approximate_math(inquiry) : std::nullopt) return *found;
  const Inspection inspection = inspect_with_checker(inquiry);
  if (inspection.finding) return *inspection.finding;
  if (varies) {
    const std::string checked =
        inspection.all_clear.empty() ? join(inquiry.not_tried, "; ") : inspection.all_clear;
    return {varies->cause, varies->evidence + "; " + checked, varies->next_step};
  }
  if (inquiry.failure.fault == Fault::kUninitialized) {
    const Finding found = suspect_unwritten_inputs(inquiry);
    return found ? *found : without_cause(inquiry);
  }
  Finding found = is_slight ? std::nullopt : suspect_approximate_math(inquiry);
  if (!found) found = suspect_work_group_size(inquiry);
  if (!found) found = suspect_addresses(inquiry);
  if (!found) found = suspect_optimizer(inquiry, inspection);
  if (!found) found = suspect_unwritten_inputs(inquiry);
  return found ? *found : without_cause(inquiry);
}

}  // namespace

void explain_failures(Replayer& replayer, std::span<Result> results) {
  const auto fails = [](const Result& result) { return is_failure(result.outcome.status); };
  const size_t total = std::ranges::count_if(results, fails);
  size_t done = 0;
  std::map<std::pair<std::string, std::string>, KernelHistory> histories;
  for (Result& result : results) {
    if (!fails(result)) continue;
    const Group& group = *result.task.group;
    replayer.listener.progress(
        done++, total,
        fmt::format("explaining {} on {}", display_name(group.kernel), replayer.target.info.name));
    KernelHistory& history = histories[{group.kernel, group.program}];
    if (history.seconds_spent > kSecondsForKernel) {
      result.explanation = {
          Cause::kUnknown,
          fmt::format("not examined: the kernel's earlier launches took over {} s", kSecondsForKernel),
          "choose it with --launches"};
      continue;
    }
    const double start = seconds_now();
    try {
      Inquiry inquiry(replayer, result, history);
      result.explanation = explain(inquiry);
      for (const std::string& remark : inquiry.set_aside) result.explanation->evidence += "; " + remark;
    } catch (const format::Unreadable& damage) {
      result.explanation = {Cause::kUnknown, damage.what(), "clinspect check names what is damaged"};
    }
    history.seconds_spent += seconds_now() - start;
  }
}

}  // namespace clc::replay
