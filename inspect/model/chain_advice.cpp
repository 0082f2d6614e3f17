#include "inspect/model/chain_advice.hpp"

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "launch/rerun.hpp"

namespace clc::inspect {

void note_how_to_save(const Capture& capture, const Filter& filter) {
  // Part of a chain may hold nothing to check it by, so a short one is saved whole.
  constexpr size_t kFewLaunches = 200;
  format::LaunchRuns runs;
  std::vector<const Process*> owners;
  for (const Process* process : selected_processes(capture, filter)) {
    for_each_selected(*process, filter, [&](const Launch& launch) {
      if (launch.snapshot != nullptr || !process->links.reaches.contains(launch.place)) return;
      if (owners.empty() || owners.back() != process) owners.push_back(process);
      runs.emplace_back(launch.number, launch.number);
    });
  }
  if (owners.empty()) return;
  std::vector<std::string> command;
  if (owners.size() == 1 && owners[0]->links.reaches.size() > std::max(kFewLaunches, runs.size())) {
    format::merge_runs(runs);
    command.insert(command.end(), {"--launches", join(split(format::describe_runs(runs), ' '), "")});
    if (capture.processes().size() > 1)
      command.insert(command.end(), {"--process", std::to_string(owners[0]->number)});
  }
  command.insert(command.end(), {"--save", unused_folder(capture, "saved")});
  note(fmt::format("a chain holds no memory between its launches; for a capture that does: clreplay {} {}",
                   shell_path(capture.folder()), printable_command(shell_command(command))));
}

void note_how_to_save(const Capture& capture, format::LaunchRef launch) {
  note_how_to_save(capture,
                   {.launches = NumberSet::parse(std::to_string(launch.launch->number), "the launch"),
                    .process = launch.process->number});
}

}  // namespace clc::inspect
