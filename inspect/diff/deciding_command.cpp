#include "inspect/diff/deciding_command.hpp"

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/blame.hpp"
#include "launch/capture_types.hpp"
#include "launch/captured_macros.hpp"
#include "launch/change/build_options.hpp"
#include "launch/change/passed_options.hpp"

namespace clc::inspect {
namespace {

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

}  // namespace

std::string deciding_command(const Capture& a, format::LaunchRef a_launch, const Capture& b,
                             format::LaunchRef b_launch, const BuildChange* change) {
  using Words = std::vector<std::string>;
  Words replay{"clreplay", a.folder(), "--no-bench", "--launches", std::to_string(a_launch.launch->number)};
  add_process_flag(replay, a, *a_launch.process);
  const format::Device& from = a_launch.process->device_of(*a_launch.launch);
  const format::Device& to = b_launch.process->device_of(*b_launch.launch);
  if (from.platform != to.platform || from.name != to.name) {
    replay.insert(replay.end(), {"--device", from.name != to.name ? to.name : to.platform});
  }
  const std::vector<uint64_t>& local = b_launch.launch->site->local;
  if (local != a_launch.launch->site->local)
    replay.insert(replay.end(), {"--local", format_work_size(local)});
  if (change == nullptr) return shell_command(replay);
  const PassedOptions options =
      change->options_added.empty() ? PassedOptions() : options_to_suggest(b, *change);
  if (!options.text.empty()) replay.push_back("--options=" + options.text);
  if ((change->files.empty() && options.macros.empty()) || change->b->build.origin != format::Origin::Source)
    return shell_command(replay);
  Words source{"clinspect",
               "source",
               b.folder(),
               b_launch.process->kernel_of(*b_launch.launch).name,
               "--headers",
               "--launch",
               std::to_string(b_launch.launch->number)};
  add_process_flag(source, b, *b_launch.process);
  replay.insert(replay.end(), {"--source", "b.cl"});
  std::string text = shell_command(source);
  if (!options.macros.empty())
    text = fmt::format("{{ printf '%s\\n' {}; {}; }}", shell_command(split(options.macros, '\n')), text);
  return text + " > b.cl && " + shell_command(replay);
}

}  // namespace clc::inspect
