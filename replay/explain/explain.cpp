#include "replay/explain/explain.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launch/argument_text.hpp"
#include "replay/explain/culprit.hpp"
#include "replay/explain/lines.hpp"
#include "replay/explain/suspects.hpp"

namespace clc::replay {
namespace {

// A kernel may fail thousands of times.
constexpr double kSecondsForKernel = 120;

bool is_slightly_off(const Evidence& failure) {
  constexpr double kSlight = 0.05;
  return failure.status() == Status::kMismatch &&
         std::ranges::all_of(failure.differences, [](const RangeComparison& each) {
           return each.comparison.relative_l2 < kSlight &&
                  (each.comparison.max_ulp > 0 || each.comparison.far_off * 10 <= each.comparison.differing);
         });
}

std::string next_step_without_cause(Inquiry& inquiry) {
  if (inquiry.failure.status() == Status::kBuildFailed) return "read the build log";
  if (inquiry.replayer.request.changes_launches() && inquiry.retry({}).passed())
    return fmt::format("the {} passes as captured, so look at what the change computes",
                       inquiry.workload.is_chain ? "chain" : "launch");
  if (is_only_reordered(inquiry.failure))
    return "only the order of the elements differs; if it does not matter, say so with the rule below";

  return "shrink it: " + inquiry.how_to_shrink(inquiry.replayer.target, inquiry.replayer.reference);
}

Explanation without_cause(Inquiry& inquiry) {
  std::vector<std::string> parts;
  if (!inquiry.ruled_out.empty()) parts.push_back("ruled out: " + join(inquiry.ruled_out, ", "));
  parts.insert(parts.end(), inquiry.not_tried.begin(), inquiry.not_tried.end());
  return {Cause::kUnknown, join(parts, "; "), next_step_without_cause(inquiry)};
}

Explanation explain(Inquiry& inquiry);

Suspicion suspect_one_launch(Inquiry& of_chain) {
  const std::unique_ptr<Culprit> culprit =
      find_culprit(of_chain.replayer, of_chain.workload, of_chain.failure, false);
  if (!culprit) {
    of_chain.not_tried.emplace_back("no launch was found to fail alone");
    return std::nullopt;
  }
  KernelHistory history;
  Inquiry inquiry(culprit->replayer, culprit->launch, culprit->failure, history);
  inquiry.named_capture = of_chain.named_capture;
  inquiry.named_workload = of_chain.named_workload;
  inquiry.wants_line = of_chain.wants_line;
  Explanation found = explain(inquiry);
  found.culprit = culprit->launch.launch->number;
  found.evidence = fmt::format(
      "launch {}, {}, fails alone too{}: {}", *found.culprit, display_name(inquiry.captured.kernel.name),
      found.cause == Cause::kUnknown ? " (" + culprit->failure.reason() + ")" : "", found.evidence);
  return found;
}

Explanation with_the_capture_in_doubt(Explanation fault, const Inquiry& inquiry) {
  if (!inquiry.replayer.request.changes_launches() && inquiry.replayer.judges_by_capture() &&
      inquiry.failure.status() == Status::kMismatch)
    fault.evidence += "; the captured launch had this fault too, so the captured result may be the wrong one";
  return fault;
}

// Of a result that is no failure.
Suspicion order_of_atomics(const Evidence& evidence) {
  const auto* const order = evidence.find<InOrderOfAtomics>();
  if (order == nullptr || evidence.status() != Status::kUnverified) return std::nullopt;
  return order->has_same_elements
             ? Explanation{Cause::kNondeterministic,
                           "an atomic counter places the elements, and only their order differs",
                           "if the order does not matter, say so with unordered = true in --rules"}
             : Explanation{Cause::kNondeterministic,
                           "it uses the value of an atomic counter, and two runs from the same inputs give "
                           "different results",
                           "if that is intended, loosen or ignore those arguments with --rules"};
}

Suspicion fault_beside_verdict(const Result& result) {
  const auto fault = std::ranges::find_if(result.findings, &Finding::is_fault);
  const auto* const mended = result.evidence.find<FaultyCapture>();
  if (fault == result.findings.end() && mended == nullptr) return std::nullopt;
  Explanation found = explanation_of(mended != nullptr ? mended->removed : *fault);
  if (mended != nullptr) {
    found.evidence += "; the change removes that fault, so the captured result is the wrong one";
    found.next_step =
        "verify the change with --reference DEVICE, or run the application with it: clcapture run --replace";
  } else if (result.evidence.passed()) {
    found.evidence += "; it passes only because the expected result comes from the same fault";
  }
  return found;
}

// A kernel's own faults come first, since they make its result follow anything: the optimiser, the addresses
// or the work-group size. Only a slight, steady error is tried for approximations before the sanitizer.
Explanation find_cause(Inquiry& inquiry) {
  const Suspicion varies = suspect_nondeterminism(inquiry);
  const bool is_slight = !varies && is_slightly_off(inquiry.failure);
  if (Suspicion found = is_slight ? suspect_approximate_math(inquiry) : std::nullopt) return *found;
  if (Suspicion found = inquiry.workload.is_chain ? suspect_one_launch(inquiry) : std::nullopt) {
    // Later launches may use other approximations, and the user needs them all.
    if (found->cause != Cause::kApproximateMath) return *found;
    Suspicion whole = is_slight ? std::nullopt : suspect_approximate_math(inquiry);
    if (whole) whole->culprit = found->culprit;
    if (!whole) found->evidence += "; that alone does not make the chain pass";
    return whole ? *whole : *found;
  }
  const Inspection inspection = inspect_for_faults(inquiry);
  if (inspection.finding) return with_the_capture_in_doubt(*inspection.finding, inquiry);
  if (varies) {
    const std::string checked =
        inspection.all_clear.empty() ? join(inquiry.not_tried, "; ") : inspection.all_clear;
    return {varies->cause, varies->evidence + "; " + checked, varies->next_step};
  }

  Suspicion found = is_slight ? std::nullopt : suspect_approximate_math(inquiry);
  if (!found) found = suspect_work_group_size(inquiry);
  if (!found) found = suspect_addresses(inquiry);
  if (!found) found = suspect_optimizer(inquiry, inspection);
  if (!found) found = suspect_unwritten_inputs(inquiry);
  if (!found) found = inspection.overflow;
  return found ? *found : without_cause(inquiry);
}

Explanation explain(Inquiry& inquiry) {
  Explanation found = find_cause(inquiry);
  for (const std::string& remark : inquiry.set_aside) found.evidence += "; " + remark;
  if (inquiry.wants_line) look_for_line(inquiry, found);
  if (found.cause == Cause::kUnknown && found.parting && found.parting->is_certain && found.parting->upstream)
    found.next_step =
        "that line is sensitive to rounding, so either result may be right; make it more robust, or allow "
        "for it with --rules";
  return found;
}

// What verification has found already.
Suspicion cause_in(const Evidence& failure) {
  if (const auto* const use = failure.find<UsesOldContents>()) {
    return Explanation{
        Cause::kUninitialized, failure.reason(),
        fmt::format(
            "store to just those elements of {} that the original stores to, and do not read them before",
            argument_text(use->argument)),
        failure.fatal_launch()};
  }
  const auto* const added = failure.find<NewFaults>();
  return added != nullptr ? Suspicion(explanation_of(added->findings.front())) : std::nullopt;
}

Explanation explain_with(KernelHistory& history, Replayer& replayer, const Workload& workload,
                         const Evidence& failure, bool wants_line) try {
  Inquiry inquiry(replayer, workload, failure, history);
  inquiry.wants_line = wants_line;
  std::optional<Explanation> found = cause_in(failure);
  if (!found) return explain(inquiry);
  if (wants_line) look_for_line(inquiry, *found);
  return *found;
} catch (const format::Unreadable& damage) {
  return {Cause::kUnknown, damage.what(),
          "see what is damaged: clinspect check " + shell_path(replayer.capture.folder())};
}

void explain_all(Survey& survey) {
  const auto fails = [](const Result& result) { return is_failure(result.evidence.status()); };
  const size_t total = std::ranges::count_if(survey.results, fails);
  size_t done = 0;
  std::map<KernelId, KernelHistory> histories;
  for (Result& result : survey.results) {
    if (!fails(result)) result.explanation = fault_beside_verdict(result);
    if (!result.explanation) result.explanation = order_of_atomics(result.evidence);
    if (!fails(result)) continue;
    survey.plan.listener.progress(
        done++, total,
        fmt::format("explaining {} on {}", result.task.title(), survey.replayer.target.info.name));
    KernelHistory& history = histories[result.task.group->id()];
    const double start = seconds_now();
    result.explanation =
        history.seconds_spent <= kSecondsForKernel
            ? explain_with(history, survey.replayer, result.task.workload, result.evidence, true)
            : Explanation{Cause::kUnknown,
                          fmt::format("not examined: the kernel's earlier launches took over {} s",
                                      kSecondsForKernel),
                          "choose it with --launches"};
    history.seconds_spent += seconds_now() - start;
  }
}

}  // namespace

Conductor prepare(const Explain& /*study*/, const Plan& /*plan*/) { return {explain_all}; }

Explanation explain_failure(Replayer& replayer, const Workload& workload, const Evidence& failure) {
  KernelHistory history;
  return explain_with(history, replayer, workload, failure, false);
}

}  // namespace clc::replay
