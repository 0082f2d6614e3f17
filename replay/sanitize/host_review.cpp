#include "replay/sanitize/host_review.hpp"

#include "host/review/review.hpp"
#include "launch/capture_id.hpp"
#include "replay/sanitize/faults.hpp"

namespace clc::replay {
namespace {

host::Footprints probe_footprints(Replayer& replayer, const format::Process& process,
                                  const std::set<uint64_t>& launches) {
  std::vector<std::pair<Workload, std::set<uint64_t>>> jobs;
  for (const ChainSpan& span :
       process.links.chains.empty() ? std::vector<ChainSpan>() : chain_spans(process, {})) {
    std::set<uint64_t> wanted(launches.lower_bound(span.first), launches.upper_bound(span.last));
    std::erase_if(wanted, [&](uint64_t each) { return process.find_launch(each)->snapshot != nullptr; });
    if (!wanted.empty()) jobs.emplace_back(Workload(span, true), std::move(wanted));
  }
  for (const uint64_t number : launches) {
    if (const format::Launch* const launch = process.find_launch(number); launch->snapshot != nullptr)
      jobs.emplace_back(LaunchRef{&process, launch}, std::set{number});
  }
  host::Footprints footprints;
  for (size_t index = 0; index < jobs.size(); ++index) {
    replayer.listener.progress(index, jobs.size(), "finding the bytes that launches use");
    auto& [workload, wanted] = jobs[index];
    Observation seen = replayer.run(workload, with_probes({}, replayer.target),
                                    Probe{.footprints = std::move(wanted)}, replayer.target);
    if (seen.sanitizing)
      std::ranges::move(seen.sanitizing->footprints, std::inserter(footprints, footprints.end()));
  }
  return footprints;
}

// Its calls are the application's, which no edit of a kernel is to answer for.
bool asks_about_host(const Request& request) {
  return !request.changes_launches() && !request.given.has_other_inputs &&
         request.selection.shard.value_or(Shard()).index == 0;
}

bool selects_all(const Selection& selection) {
  return selection.kernel.empty() && selection.program.empty() && selection.launches.is_everything();
}

// One about no launch is selected only with all.
bool is_selected(const Plan& plan, const Finding& finding) {
  const Selection& selection = plan.request.selection;
  if (selects_all(selection)) return true;
  const results::HostCalls& calls = finding.host.value();
  const format::Process& process = plan.capture.process(finding.process);
  return std::ranges::any_of(std::array{calls.own.launch, calls.other ? calls.other->launch : std::nullopt},
                             [&](const auto& number) {
                               const format::Launch* const launch =
                                   number ? process.find_launch(*number) : nullptr;
                               return launch != nullptr && selection.launches.contains(*number) &&
                                      plan.kernels.contains(kernel_id({&process, launch}));
                             });
}

}  // namespace

void review_host(Survey& survey) {
  Replayer& replayer = survey.replayer;
  const Request& request = replayer.request;
  if (!asks_about_host(request)) return;
  host::Review review = host::review(
      replayer.capture,
      {request.selection.process, request.rules, std::bind_front(probe_footprints, std::ref(replayer))});
  Report& report = survey.report;
  for (Finding& finding : review.findings) {
    if (is_selected(survey.plan, finding)) report.findings.push_back(std::move(finding));
  }
  report.host_commands = review.commands;
  std::ranges::move(review.unchecked, std::back_inserter(report.unchecked));
  for (const std::string& note : review.notes) replayer.listener.note(note);
}

std::optional<Report> review_host_alone(const format::Capture& capture, const Request& request,
                                        Listener& listener) {
  const auto can_run = [](const auto& process) {
    return !process->snapshots.empty() || !process->links.reaches.empty();
  };
  const auto is_other_study = [](const Study& each) {
    return !std::holds_alternative<Sanitize>(each) && !std::holds_alternative<Explain>(each);
  };
  if (request.find<Sanitize>() == nullptr || std::ranges::any_of(request.studies, is_other_study) ||
      !asks_about_host(request) || !selects_all(request.selection) || request.selection.shard ||
      !request.results_folder.empty() || std::ranges::any_of(capture.processes(), can_run))
    return std::nullopt;
  if (request.selection.process) capture.process(*request.selection.process);
  host::Review review = host::review(capture, {request.selection.process, request.rules});
  Report report{.unchecked = std::move(review.unchecked),
                .capture_id = capture_id(capture),
                .findings = std::move(review.findings),
                .host_commands = review.commands};
  if (report.host_commands == 0 && report.faults() == 0) return std::nullopt;
  for (const std::string& note : review.notes) listener.note(note);
  for (const auto& process : capture.processes()) {
    if (request.selection.process.value_or(process->number) != process->number) continue;
    report.launches += process->launches.size();
    std::ranges::move(losses_of(capture, *process), std::back_inserter(report.unchecked));
    const auto meant = std::ranges::find_if(process->launches, [](const format::Launch& each) {
      return each.choice != format::Choice::kSnapshotsOff;
    });
    if (meant != process->launches.end())
      report.unchecked.push_back("no launch was checked for faults: " + process->why_no_snapshot(*meant));
  }
  return report;
}

}  // namespace clc::replay
