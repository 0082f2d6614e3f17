#include "replay/verify/changed_faults.hpp"

#include "replay/save/isolation.hpp"

namespace clc::replay {
namespace {

// Its own sizes may not fit the device.
const Sanitizing& original_faults(Replayer& replayer, LaunchRef launch, const Variant& variant,
                                  FaultSearch search) {
  const Sanitizing& as_captured = find_faults(replayer, launch, {}, search);
  if (as_captured.row.checked > 0 || !variant.changes_program()) return as_captured;
  return find_faults(replayer, launch, variant.with_captured_program(), search);
}

}  // namespace

FaultChange faults_added_by(Replayer& replayer, LaunchRef launch, const Variant& variant,
                            FaultSearch search) {
  // A simulator reports faults by itself.
  if (replayer.target.info.quirks().prints_faults) return {};
  const Sanitizing& changed = find_faults(replayer, launch, variant, search);
  FaultChange change{changed.row};
  if (changed.faults().empty()) return change;
  change.added = faults_beyond(changed, original_faults(replayer, launch, variant, search));
  change.kept = faults_beyond(changed, {.findings = change.added});
  return change;
}

void weigh_changed_faults(Replayer& replayer, Result& result) {
  const Variant& variant = replayer.request.change;
  Evidence& evidence = result.evidence;
  if (const auto* const known = evidence.find<NewFaults>()) result.findings = known->findings;
  if (!replayer.request.changes_launches() || !result.findings.empty() ||
      replayer.target.info.quirks().prints_faults ||
      (!evidence.ran && (evidence.status() != Status::kCrashed || evidence.ended_in_build())))
    return;

  Samples samples(replayer, result.task.workload);
  SanitizerRow& row = result.sanitizer.emplace();
  std::vector<Finding> removed;
  for (const LaunchRef launch : samples.launches) {
    const FaultChange change = faults_added_by(samples.replayer(), launch, variant);
    if (!result.task.workload.is_chain) row = change.row;
    row.keeps_faults |= !change.kept.empty();
    if (!variant.arguments.empty())
      row.bounds_ns = find_faults(samples.replayer(), launch, variant, {.only_bounds = true}).row.kernel_ns;
    if (result.task.workload.is_chain) row.checked += change.row.checked;
    for (const Unchecked& each : change.row.unchecked) {
      if (result.task.workload.is_chain) merge_unchecked(row.unchecked, each);
      replayer.listener.note(fmt::format("the change of {} was not checked for faults: {}",
                                         display_name(each.kernel), each.reason));
    }
    if (!change.kept.empty() && replayer.request.find<Sanitize>() == nullptr)
      replayer.listener.note(
          fmt::format("the change keeps a fault of the original, which --sanitize shows: {} at {}",
                      name_of(change.kept[0].kind), change.kept[0].place.brief()));
    for (const Finding& each : change.added) merge_finding(result.findings, each);
    if (evidence.status() == Status::kMismatch && replayer.judges_by_capture() && change.row.checked > 0 &&
        removed.empty())
      removed = faults_beyond(find_faults(samples.replayer(), launch, {}),
                              find_faults(samples.replayer(), launch, variant));
  }
  if (!result.findings.empty()) {
    is_failure(evidence.status()) ? evidence.add(FaultBehindFailure{result.findings.front().brief()})
                                  : evidence.add(NewFaults{result.findings});
  } else if (!removed.empty()) {
    evidence.add(FaultyCapture{removed.front()});
  }
}

}  // namespace clc::replay
