#include "icd_layer/launcher/blame.hpp"

#include "common/base/text.hpp"

namespace clc::launcher {
namespace {

constexpr size_t kMostProcessesNamed = 4;

// Launches with a snapshot run one at a time, so only the one at fault stays unfinished.
std::string rerun_command(const Run& run, const format::Process& process, const std::string& launches) {
  const std::string folder = (run.options.output / "").parent_path().string() + "-crash";
  std::vector<std::string> command{"clcapture", "run", "-o", folder, "--launches", launches};
  if (process.info.rank >= 0) command.insert(command.end(), {"--ranks", std::to_string(process.info.rank)});
  for (const char* name : {"via", "max-size"}) {
    if (run.options.texts.contains(name))
      command.insert(command.end(), {std::string("--") + name, run.options.texts.at(name)});
  }
  if (run.options.poison) command.emplace_back("--poison");
  if (run.options.reject_binaries) command.emplace_back("--reject-binaries");
  for (const Change& change : run.options.changes)
    command.insert(
        command.end(),
        {std::string("--") + format::kChangeFlags.at(static_cast<size_t>(change.kind)), change.line});
  command.emplace_back("--");
  command.insert(command.end(), run.command.begin(), run.command.end());
  return shell_command(command);
}

std::string replay_command(const Run& run, const format::Process& process, const std::string& launches,
                           bool is_only_process) {
  std::vector<std::string> command{"clreplay", run.options.output, "--launches", launches};
  if (!is_only_process) command.insert(command.end(), {"--process", std::to_string(process.number)});
  return shell_command(command);
}

// Ends are collected in batches, so a launch that is not known to have ended may well have.
std::string describe_unfinished(const Run& run, const format::Process& process, bool is_only_process) {
  std::vector<const format::Launch*> unfinished;
  for (const format::Launch& launch : process.launches) {
    if (launch.timing.state == format::State::kUnfinished) unfinished.push_back(&launch);
  }
  if (unfinished.empty()) return "";
  const format::Launch& first = *unfinished.front();
  const bool is_known = unfinished.size() == 1;
  const std::string range = format::describe_runs({{first.number, unfinished.back()->number}});
  // The layer waits for a launch whose inputs it has stored. Any other may have ended unseen.
  const char* const condition = is_known && first.snapshot != nullptr ? "" : "if a kernel crashed or hung, ";
  const std::string what =
      condition +
      (is_known ? fmt::format("{}launch {} ({}) never finished", first.snapshot != nullptr ? "" : "then ",
                              range, display_name(process.kernel_of(first).name))
                : fmt::format("it is one of launches {}, whose ends were not seen", range));
  const auto was_chosen = [](const format::Launch* launch) {
    return launch->choice == format::Choice::kChosen;
  };
  if (!std::ranges::all_of(unfinished, was_chosen))
    return fmt::format("{}; to {}: {}", what, is_known ? "snapshot it" : "find out which",
                       rerun_command(run, process, range));
  if (first.snapshot != nullptr)
    return fmt::format("{}; to replay {}: {}", what, is_known ? "it" : "them",
                       replay_command(run, process, range, is_only_process));
  return fmt::format(
      "{}, and {} inputs were not stored yet: {} still waiting for {} turn, or a user event or callback kept "
      "the layer from waiting for them",
      what, is_known ? "its" : "their", is_known ? "it was" : "they were", is_known ? "its" : "their");
}

}  // namespace

std::vector<std::string> lines_on_unfinished_launches(const Run& run, const format::Capture& capture) {
  const bool is_only_process = capture.processes().size() == 1;
  std::vector<std::string> lines;
  for (const auto& process : capture.processes()) {
    const std::string line =
        process->ending == format::Ending::kDied ? describe_unfinished(run, *process, is_only_process) : "";
    if (!line.empty())
      lines.push_back(is_only_process ? line : fmt::format("process {}: {}", process->number, line));
  }
  if (const size_t count = lines.size(); count > kMostProcessesNamed) {
    lines.resize(kMostProcessesNamed);
    lines.push_back(fmt::format("and {} more died with launches in flight, which clinspect lists",
                                count - kMostProcessesNamed));
  }
  return lines;
}

}  // namespace clc::launcher
