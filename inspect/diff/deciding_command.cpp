#include "inspect/diff/deciding_command.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/selection.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/blame.hpp"
#include "launch/capture_types.hpp"
#include "launch/rerun.hpp"

namespace clc::inspect {
namespace {

std::string with_flags(const std::string& start, Words flags, const Rules& rules = {}) {
  std::ranges::move(equality_flags(rules), std::back_inserter(flags));
  return flags.empty() ? start : start + " " + printable_command(shell_command(flags));
}

bool has_chain(const Capture& capture) {
  return std::ranges::any_of(capture.processes(),
                             [](const auto& process) { return !process->links.reaches.empty(); });
}

// What tells B's device from A's, as --device takes it.
std::string name_for_device(const format::Device& from, const format::Device& to) {
  if (from.name == to.name && from.platform != to.platform) return to.platform;
  if (from.name == to.name && from.platform_version != to.platform_version) return to.platform_version;
  return std::string(trim(to.name));
}

std::string replay_as_in_b(const Capture& a, const Capture& b, const PairsInDoubt& doubt,
                           const Rules& rules) {
  const auto& [a_process, a_launch] = doubt.a;
  const auto& [b_process, b_launch] = doubt.b;
  Words flags{"--no-bench", "--launches", format::describe_runs({{a_launch->number, doubt.last_of_a}})};
  add_process_flag(flags, a, *a_process);
  // A chain runs every kernel.
  if (doubt.last_of_a > a_launch->number && !has_chain(a)) {
    const format::Kernel& kernel = a_process->kernel_of(*a_launch);
    flags.insert(flags.end(), {"--kernel", as_glob(display_name(kernel.name))});
    if (const format::Program* program = a_process->program_of(kernel))
      flags.insert(flags.end(), {"--program", program->id()});
  }
  flags.insert(flags.end(), {"--device", name_for_device(a_process->device_of(*a_launch),
                                                         b_process->device_of(*b_launch))});
  if (const std::vector<uint64_t>& local = b_launch->site->local; local != a_launch->site->local)
    flags.insert(flags.end(), {"--local", format_work_size(local)});
  const BuildChange* const change = doubt.change;
  if (change != nullptr && !change->options_added.empty()) {
    flags.push_back("--options=" +
                    frontend::without_include_options(change->b->build.options, quirks_of(*change->b)));
  }
  const std::string replay = "clreplay " + shell_path(a.folder());
  if (change == nullptr || change->files.empty() || change->b->build.origin == format::Origin::Binary)
    return with_flags(replay, flags, rules);
  flags.insert(flags.end(), {"--source", "/dev/stdin"});
  return fmt::format("clinspect source {} {} --headers | {}", shell_path(b.folder()), change->b->id(),
                     with_flags(replay, flags, rules));
}

}  // namespace

std::string deciding_command(const Capture& a, const Capture& b, const std::vector<PairsInDoubt>& doubts,
                             const Rules& rules) {
  Words commands;
  for (const PairsInDoubt& doubt : doubts) commands.push_back(replay_as_in_b(a, b, doubt, rules));
  return join(commands, " && ");
}

std::string chain_deciding_command(const Capture& a, const Capture& b, const Rules& rules) {
  std::string saves;
  std::string compare = "clinspect diff";
  for (const Capture* capture : {&a, &b}) {
    const bool needs_saving = has_chain(*capture);
    const std::string folder =
        shell_path(needs_saving ? unused_folder(*capture, "saved") : capture->folder().string());
    const std::string save =
        with_flags(fmt::format("clreplay {} --save {}", shell_path(capture->folder()), folder), {}, rules) +
        " && ";
    if (needs_saving && saves != save) saves += save;
    compare += " " + folder;
  }
  return saves + with_flags(compare, {}, rules);
}

std::string narrower_command(const Capture& a, const Capture& b, const format::Process& process,
                             const format::LaunchRuns& launches, const Rules& rules) {
  constexpr size_t kMostRuns = 24;
  if (launches.empty() || launches.size() > kMostRuns) return "";
  Words flags{"--launches", join(split(format::describe_runs(launches), ' '), "")};
  add_process_flag(flags, a, process);
  return with_flags(fmt::format("clinspect diff {} {}", shell_path(a.folder()), shell_path(b.folder())),
                    flags, rules);
}

}  // namespace clc::inspect
