#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "inspect/diff/diff.hpp"
#include "launch/unapplied_changes.hpp"

namespace clc::inspect {
namespace {

bool lacks_records(const Capture& capture) {
  return std::ranges::any_of(capture.processes(), [](const auto& process) {
    const auto lost_its_snapshot = [](const Launch& launch) {
      return launch.choice == format::Choice::kChosen && launch.snapshot == nullptr &&
             launch.timing.state == format::State::kComplete;
    };
    return process->ending == format::Ending::kStopped || !process->damage.empty() ||
           process->launches_needing_newer_version > 0 || !process->unrecorded.empty() ||
           std::ranges::any_of(process->launches, lost_its_snapshot);
  });
}

}  // namespace

Diff diff_selected(const Capture& a, const Capture& b, const Filter& filter, const Rules& rules) {
  Diff diff = diff_captures(a, b, filter, rules);
  if (diff.launches.first + diff.launches.second > 0) return diff;
  if (!filter.kernel.empty()) fail("neither capture launched a kernel that matches '{}'", filter.kernel);
  if (filter.narrows_launches()) fail("neither capture has a launch in the range of --launches");
  return diff;
}

void find_trouble(Diff& diff, bool needs_whole_runs) {
  for (const std::string& line : unapplied_changes(*diff.a)) diff.trouble.push_back("A: " + line);
  if (diff.b != diff.a) {
    for (const std::string& line : unapplied_changes(*diff.b)) diff.trouble.push_back("B: " + line);
  }
  if (!needs_whole_runs || diff.differs() || (!lacks_records(*diff.a) && !lacks_records(*diff.b))) return;
  diff.trouble.emplace_back(
      "what is on record is the same, but a capture is damaged, stopped early, lost a snapshot, missed "
      "launches or needs a newer version, so the runs may not be");
}

void require_no_trouble(const Diff& diff) {
  if (!diff.trouble.empty()) fail("{}", join(diff.trouble, "; "));
}

}  // namespace clc::inspect
