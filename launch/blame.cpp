#include "launch/blame.hpp"

#include "common/base/fmt.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "format/schema/overdue.hpp"
#include "launch/crash.hpp"
#include "launch/rerun.hpp"

namespace clc {
namespace {

// Launches with a snapshot run one at a time, so only the one at fault stays unfinished.
std::string snapshot_command(const format::Capture& capture, const format::Process& process,
                             const std::string& launches) {
  const std::string suffix =
      capture.processes().size() > 1 ? fmt::format("crash-p{}", process.number) : "crash";
  Words flags{"-o", unused_folder(capture, suffix), "--launches", launches};
  if (process.info.rank >= 0) flags.insert(flags.end(), {"--ranks", std::to_string(process.info.rank)});
  return rerun_command(capture, flags, {}, &process);
}

// Ends are collected in batches, so a launch that is not known to have ended may well have.
Blame blame_of(const format::Capture& capture, const format::Process& process,
               const std::vector<const format::Launch*>& unfinished) {
  const format::Launch& first = *unfinished.front();
  const bool is_known = unfinished.size() == 1;
  const std::string range = format::describe_runs({{first.number, unfinished.back()->number}});
  // The layer waits for a launch whose inputs it has stored. Any other may have ended unseen.
  Blame blame{.first = {&process, &first},
              .candidates = unfinished,
              .is_certain = is_known && first.snapshot != nullptr};
  blame.what = is_known ? fmt::format("{}launch {} never finished",
                                      blame.is_certain ? "" : "if a kernel crashed or hung, then ",
                                      candidates_text(blame))
                        : fmt::format(
                              "if a kernel crashed or hung, it is one of launches {}, whose ends were "
                              "not seen: {}",
                              range, candidates_text(blame));
  const auto was_chosen = [](const format::Launch* launch) {
    return launch->choice == format::Choice::kChosen;
  };
  if (!std::ranges::all_of(unfinished, was_chosen)) {
    blame.aim = is_known ? "to snapshot it" : "to find out which";
    blame.command = snapshot_command(capture, process, range);
  } else if (first.snapshot != nullptr) {
    blame.aim = is_known ? "to replay it" : "to replay them";
    blame.command = replay_command(capture, process, range);
  } else {
    blame.what += fmt::format(
        ", and {0} inputs were not stored yet: {1} still waiting for {0} turn, or a user event or callback "
        "kept "
        "the layer from waiting for them",
        is_known ? "its" : "their", is_known ? "it was" : "they were");
  }
  return blame;
}

}  // namespace

void add_process_flag(std::vector<std::string>& command, const format::Capture& capture,
                      const format::Process& process) {
  if (capture.processes().size() > 1)
    command.insert(command.end(), {"--process", std::to_string(process.number)});
}

std::string summary_command(const fs::path& folder) {
  const bool is_taken = is_one_of<std::string>(folder, {"summary", "launches", "show", "source", "diff",
                                                        "nonfinite", "export", "trim", "report", "check"});
  return fmt::format("clinspect {}{}", is_taken ? "./" : "", shell_path(folder));
}

std::string replay_command(const format::Capture& capture, const format::Process& process,
                           const std::string& launches) {
  std::vector<std::string> command{"--launches", launches};
  add_process_flag(command, capture, process);
  return fmt::format("clreplay {} {}", shell_path(capture.folder()), shell_command(command));
}

std::vector<Blame> blame_unfinished_launches(const format::Capture& capture) {
  std::vector<Blame> blames;
  for (const auto& process : capture.processes()) {
    if (process->ending != format::Ending::kDied) continue;
    std::vector<const format::Launch*> unfinished;
    for (const format::Launch& launch : process->launches) {
      if (launch.timing.state != format::State::kUnfinished) continue;
      unfinished.push_back(&launch);
      // It was seen to run alone, and for too long.
      if (unfinished.size() == 1 && launch.snapshot != nullptr &&
          process->why_no_snapshot(launch).starts_with(format::kStoppedWaiting))
        break;
    }
    if (!unfinished.empty()) blames.push_back(blame_of(capture, *process, unfinished));
  }
  return blames;
}

}  // namespace clc
