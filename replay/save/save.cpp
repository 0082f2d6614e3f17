#include "replay/save/save.hpp"

#include "common/base/output.hpp"
#include "format/write/capture_folder.hpp"
#include "replay/save/replayed_capture.hpp"

namespace clc::replay {

Conductor prepare(const SaveTo& study, const Plan& plan) {
  format::require_new_folder(study.folder, plan.capture.folder());
  return {[&study](Survey& survey) {
    Replayer& replayer = survey.replayer;
    std::vector<Workload> workloads;
    std::vector<std::string>& unchecked = survey.report.unchecked;
    for (const Result& result : survey.results) {
      // A device is not given what is known to write out of bounds.
      if (result.evidence.fault() == Fault::kNone) {
        workloads.push_back(result.task.workload);
      } else {
        unchecked.push_back(fmt::format("{} not saved: {}", result.task.title(), result.evidence.reason()));
      }
    }
    const fs::path folder =
        survey.has_neighbours ? study.folder / fmt::format("d{}", replayer.target.index) : study.folder;
    OutputFolder output(folder);
    const SaveOutcome saved =
        save_replays(replayer, workloads, replayer.request.change, {}, replayer.target, output.draft());
    unchecked.insert(unchecked.end(), saved.losses.begin(), saved.losses.end());
    if (saved.launches == 0) return;
    output.publish();
    survey.report.saved.push_back({folder.string(), saved.launches, replayer.target.index});
  }};
}

}  // namespace clc::replay
