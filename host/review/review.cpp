#include "host/review/review.hpp"

#include "common/base/text.hpp"
#include "host/timeline/activity.hpp"
#include "host/waste/waste.hpp"

namespace clc::host {
namespace {

void check_watched_calls(Subject& subject, const FootprintFinder& find, Findings& findings, Review& into) {
  const format::Process& process = subject.process;
  if (process.host_calls.size() == 0) return;
  if (const uint64_t unwatched = find_changed_memory(subject, findings); unwatched > 0) {
    into.notes.push_back(
        fmt::format("the host memory of {} was not watched: the device may have been waiting for the host",
                    count_of(unwatched, "transfer")));
  }
  try {
    find_misordered(subject, find, findings);
    for (CallNumber call = 1; call <= process.host_calls.size(); ++call)
      into.commands += process.host_calls[call].kind == format::HostCallKind::kCommand ? 1 : 0;
  } catch (const TooTangled& error) {
    into.unchecked.push_back(
        fmt::format("the order of process {} is not checked: {}", process.number, error.what()));
  }
}

}  // namespace

Review review(const format::Capture& capture, const Terms& terms) {
  Review done;
  CaptureTypes types(capture);
  std::deque<Subject> subjects;
  Findings findings;
  WasteTally waste;
  double wall_ns = 0;
  for (const auto& process : capture.processes()) {
    if (terms.process.value_or(process->number) != process->number) continue;
    Subject& subject = subjects.emplace_back(capture, *process, types);
    for (FailedCalls& each : failed_calls_of(subject)) {
      if (each.is_fault()) findings.add(each.finding());
      done.failed_calls.push_back(std::move(each));
    }
    if (terms.only_failed_calls) continue;
    find_released_arguments(subject, findings);
    check_watched_calls(subject, terms.find_footprints, findings, done);
    // What is left of a run is no measure of its costs.
    if (!process->cuts.empty()) continue;
    for (const auto tally :
         {tally_rebuilds, tally_needless_waits, tally_repeated_uploads, tally_reallocations})
      tally(subject, waste);
  }
  for (size_t index = 0; !waste.empty() && index < subjects.size(); ++index) {
    const format::Process& process = subjects[index].process;
    const Clocks clocks(process);
    wall_ns += static_cast<double>(activity_of(process, clocks, LaunchWindow(process, clocks, {})).wall_ns);
  }
  done.findings = std::move(findings.all);
  std::ranges::stable_sort(done.findings, {},
                           [](const Finding& each) { return std::pair(each.is_advice, each.kind); });
  std::ranges::move(worthwhile_advice(waste, wall_ns), std::back_inserter(done.findings));
  for (Finding& finding : done.findings)
    finding.allowed_by = terms.rules.allowing(finding.kind, finding.kernel, finding.variable);
  return done;
}

}  // namespace clc::host
