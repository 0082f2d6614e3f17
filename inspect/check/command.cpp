#include "common/base/fmt.hpp"
#include "common/base/json.hpp"
#include "common/base/text.hpp"
#include "common/terminal/table.hpp"
#include "format/read/integrity.hpp"
#include "format/schema/layout.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

// A process that could not write its first record leaves a draft.
bool has_unborn_process(const Capture& capture) {
  std::error_code none;
  return std::any_of(fs::directory_iterator(capture.folder() / format::kProcessesFolder, none), {},
                     is_unfinished_name);
}

// What was written may be sound, and still be only a part of what was asked for.
bool is_cut_short(const Capture& capture) {
  const auto lacked_room = [](const Launch& launch) {
    return is_one_of(launch.choice,
                     {format::Choice::kMaxSize, format::Choice::kNoRoom, format::Choice::kFilesClosed});
  };
  const auto omission_lacked_room = [](const auto& omission) {
    return omission.second == format::describe(format::Choice::kMaxSize) ||
           omission.second == format::describe(format::Choice::kNoRoom);
  };
  return !capture.complete() || has_unborn_process(capture) ||
         std::ranges::any_of(capture.processes(), [&](const auto& process) {
           return std::ranges::any_of(process->launches, lacked_room) ||
                  std::ranges::any_of(process->omissions, omission_lacked_room);
         });
}

Json findings_json(const Capture& capture, const std::vector<format::Finding>& findings) {
  Json entries = Json::array();
  for (const auto& [process, damage] : findings) {
    entries.push_back({{"process", process != nullptr ? Json(process->number) : Json()},
                       {"what", damage.what},
                       {"launches", damage.launches}});
  }
  return {{"intact", findings.empty()}, {"complete", !is_cut_short(capture)}, {"findings", entries}};
}

void print_findings(const Capture& capture, const std::vector<format::Finding>& findings) {
  for (const auto& [process, damage] : findings) {
    fmt::print("{}: {}{}{}\n", styled("damaged", Style::kBad),
               process != nullptr ? label_of(*process) + ": " : "", printable(damage.what),
               damage.launches.empty() ? "" : "; affects launches " + format::describe_runs(damage.launches));
  }
  if (!findings.empty()) return;
  uint64_t launches = 0;
  for (const auto& process : capture.processes()) launches += process->launches.size();
  fmt::print("{}: {} in {}, {}\n",
             is_cut_short(capture) ? styled("incomplete, but undamaged", Style::kWarning)
                                   : styled("intact", Style::kGood),
             count_of(launches, "launch"), count_of(capture.processes().size(), "process"),
             format_bytes(capture.size_on_disk()));
}

}  // namespace

int run_check(const CheckOptions& options) {
  const Capture capture(options.folder);
  const std::vector<format::Finding> findings = format::check_integrity(capture);
  note_warnings(capture);
  if (options.json) {
    fmt::print("{}\n", json_text(findings_json(capture, findings)));
  } else {
    print_findings(capture, findings);
  }
  return findings.empty() ? 0 : 1;
}

}  // namespace clc::inspect
