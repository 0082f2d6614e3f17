#include "inspect/diff/deciding_command.hpp"

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/blame.hpp"
#include "launch/capture_types.hpp"

namespace clc::inspect {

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
  if (!change->options_added.empty()) {
    const std::string options =
        frontend::without_include_options(change->b->build.options, quirks_of(*change->b));
    replay.push_back("--options=" + options);
  }
  if (change->files.empty() || change->b->build.origin != format::Origin::Source)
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
  return shell_command(source) + " > b.cl && " + shell_command(replay);
}

}  // namespace clc::inspect
