#include "icd_layer/launcher/triggers.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "common/base/text.hpp"
#include "format/schema/layout.hpp"
#include "icd_layer/launcher/commands.hpp"

namespace clc::launcher {
namespace {

// Of the process that came furthest.
struct Progress {
  uint64_t last_launch_ns = 0;
  uint64_t steps = 0;
  uint64_t skipped = 0;
  bool has_begun = false;
  bool has_fired = false;

  void add(const Options& options, const format::Process& process) {
    using enum format::Choice;
    std::map<format::Id, uint64_t> launches_of_kernel;
    uint64_t own_skipped = 0;
    for (const format::Launch& launch : process.launches) {
      last_launch_ns = std::max(last_launch_ns, launch.host_ns);
      has_begun |= is_one_of(launch.choice, {kSteps, kSkip});
      has_fired |=
          !is_one_of(launch.choice, {kBeforeTrigger, kSteps, kSkip, kKernel, kLaunches, kRanks, kTask});
      own_skipped += launch.choice == kSkip ? 1 : 0;
      if (launch.choice != kBeforeTrigger) ++launches_of_kernel[launch.site->kernel];
    }
    uint64_t own_steps = 0;
    for (const auto& [kernel, count] : launches_of_kernel)
      own_steps += matches_glob(options.step, process.kernels.at(kernel).name) ? count : 0;
    steps = std::max(steps, own_steps);
    skipped = std::max(skipped, own_skipped);
  }
};

}  // namespace

std::string unfired_trigger(const Options& options, const format::Capture& capture) {
  if (!options.has_trigger) return "";
  Progress progress;
  for (const auto& process : capture.processes()) progress.add(options, *process);
  if (progress.has_fired) return "";
  if (progress.skipped > 0) {
    return fmt::format("--skip {} skipped all {} that the other filters chose", options.skip,
                       count_of(progress.skipped, "launch"));
  }
  if (progress.has_begun && progress.steps == 0)
    return fmt::format("no launch matched --step {}", options.step);
  if (progress.has_begun) {
    return fmt::format("the filters chose no launch in --steps {}; the run had {}, counted from 0",
                       options.texts.at("steps"), count_of(progress.steps, "step"));
  }
  if (options.on_demand && !fs::exists(options.output / format::kTriggersFile) && !options.after)
    return "while the application runs, --on-demand waits for: clcapture trigger " +
           shell_path(options.output);
  if (options.after && progress.last_launch_ns < 1e9 * *options.after) {
    return fmt::format("--after {:g} is past the last launch, which came after {}", *options.after,
                       format_duration(progress.last_launch_ns));
  }
  return "no launch came that the other filters chose";
}

int trigger_command(const fs::path& folder) {
  const format::Capture capture(folder);
  if (!Options::parse(capture.manifest().options).on_demand)
    fail("{} was not started with --on-demand, so nothing waits for a trigger", folder.string());
  const auto running =
      std::ranges::count(capture.processes(), format::Ending::kRunning, &format::Process::ending);
  if (capture.processes().empty()) fail("no process of {} has used OpenCL yet", folder.string());
  if (running == 0) fail("no process of {} is running any more", folder.string());

  const File triggers(folder / format::kTriggersFile, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  if (write(triggers.descriptor(), "\n", 1) != 1 || fsync(triggers.descriptor()) != 0)
    fail_errno("cannot write {}", triggers.path().string());
  // From then on, every launch knows.
  std::this_thread::sleep_for(kTriggerLatency);
  fmt::print(stderr, "clcapture: triggered {}, from the next launch on\n", count_of(running, "process"));
  return 0;
}

}  // namespace clc::launcher
