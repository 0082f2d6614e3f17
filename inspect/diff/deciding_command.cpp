#include "inspect/diff/deciding_command.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/fmt.hpp"
#include "common/base/selection.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/blame.hpp"
#include "launch/capture_types.hpp"
#include "launch/captured_macros.hpp"
#include "launch/change/build_options.hpp"
#include "launch/change/passed_options.hpp"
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

// As --options they count as the user's own, so they are checked here. Its macros go ahead of b's source.
PassedOptions options_to_suggest(const Capture& b, const BuildChange& change) {
  PassedOptions passed = passed_options(change.b->build.options, quirks_of(*change.b));
  // The replay still has a's definitions of those.
  std::string cleared;
  const std::set<std::string> left = frontend::macros_defined_by(passed.text);
  for (const std::string& name : frontend::macros_defined_by(change.b->build.options)) {
    if (!left.contains(name)) cleared += "#undef " + name + "\n";
  }
  passed.macros.insert(0, cleared);
  try {
    std::string probed;
    for (const std::string& name : left) probed += " -D" + name + "=";
    passed.text = without_macros(passed.text, unread_macros(b, *change.b, nullptr, probed));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): clreplay will say what it lacks
  }
  return passed;
}

// No flag takes an option away. A macro that B defines anew is replaced, and a header comes with B's source.
bool has_options_of_its_own(const BuildChange& change) {
  const std::set<std::string> in_b = frontend::macros_defined_by(change.b->build.options);
  return std::ranges::any_of(frontend::parse_options(join(change.options_removed, " ")),
                             [&](const frontend::BuildOption& option) {
                               return !option.names_folder() && !in_b.contains(option.macro());
                             });
}

// Both builds run on B's device.
std::string replay_against_a(const Capture& a, const Capture& b, const PairsInDoubt& doubt,
                             const Rules& rules) {
  const auto& [process, launch] = doubt.b;
  Words flags{"--launches",
              format::describe_runs({{launch->number, doubt.last_of_b}}),
              "--kernel",
              as_glob(display_name(process->kernel_of(*launch).name)),
              "--repeat",
              "1",
              "--device",
              name_for_device(doubt.a.process->device_of(*doubt.a.launch), process->device_of(*launch))};
  add_process_flag(flags, b, *process);
  return with_flags(fmt::format("clreplay {} --baseline {}", shell_path(b.folder()), shell_path(a.folder())),
                    flags, rules);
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
  if (change != nullptr && has_options_of_its_own(*change)) {
    const bool has_one_device =
        a_process->device_of(*a_launch).name == b_process->device_of(*b_launch).name &&
        a_process->device_of(*a_launch).driver == b_process->device_of(*b_launch).driver;
    const std::string first =
        has_one_device ? "" : with_flags("clreplay " + shell_path(a.folder()), flags, rules) + " && ";
    return first + replay_against_a(a, b, doubt, rules);
  }
  const PassedOptions options =
      change != nullptr && !change->options_added.empty() ? options_to_suggest(b, *change) : PassedOptions();
  if (!options.text.empty()) flags.push_back("--options=" + options.text);
  const std::string replay = "clreplay " + shell_path(a.folder());

  if (change == nullptr || (change->files.empty() && options.macros.empty()) ||
      change->b->build.origin == format::Origin::Binary)
    return with_flags(replay, flags, rules);
  flags.insert(flags.end(), {"--source", "/dev/stdin"});
  std::string source =
      fmt::format("clinspect source {} {} --headers", shell_path(b.folder()), change->b->id());
  if (!options.macros.empty())
    source = fmt::format("{{ {}; {}; }}", with_flags("printf '%s\\n'", split(options.macros, '\n')), source);
  return source + " | " + with_flags(replay, flags, rules);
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

}  // namespace clc::inspect
