#include "replay/sanitize/sanitize.hpp"

#include "common/base/text.hpp"
#include "replay/follow/notes.hpp"
#include "replay/sanitize/faults.hpp"
#include "replay/sanitize/host_review.hpp"

namespace clc::replay {
namespace {

void sanitize_all(Survey& survey) {
  Replayer& replayer = survey.replayer;
  std::vector<Unchecked> unchecked;
  for (Result& result : survey.results) {
    replayer.listener.progress(
        &result - survey.results.data(), survey.results.size(),
        fmt::format("checking {} on {}", result.task.title(), replayer.target.info.name));
    const Sanitizing& found = find_faults(replayer, result.task.workload, replayer.request.change);
    const std::optional<double> bounds_ns = result.sanitizer.value_or(SanitizerRow()).bounds_ns;
    result.sanitizer = found.row;
    result.sanitizer->bounds_ns = bounds_ns;
    result.findings = found.findings;
    for (Finding& each : result.findings) {
      if (each.kind != FindingKind::kNan) continue;
      const std::string command =
          follow_command(replayer, result.task.workload, each.launch, each.place.work_item);
      if (!command.empty()) each.advice += "; to see where they come from: " + command;
    }
    for (const Unchecked& each : found.row.unchecked) merge_unchecked(unchecked, each);
    for (const Finding& copy : found.copies)
      replayer.listener.note(fmt::format("{}, {}: {}; that is not a fault unless it is used",
                                         display_name(copy.kernel), copy.place.brief(), copy.message));
  }
  for (const Unchecked& each : unchecked) survey.report.unchecked.push_back(each.text());
}

}  // namespace

Conductor prepare(const Sanitize& /*study*/, const Plan& /*plan*/) {
  return {[is_first = true](Survey& survey) mutable {
    sanitize_all(survey);
    if (std::exchange(is_first, false)) review_host(survey);
  }};
}

}  // namespace clc::replay
