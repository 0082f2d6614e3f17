#include "icd_layer/snapshot/triggers.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/schema/layout.hpp"

namespace clc::layer {
namespace {

using format::Choice;

// Counts since the last firing. Threads may skip a launch too many, but `taken` changes behind the gate.
struct Triggers {
  std::atomic<bool> has_begun = !options().after && !options().on_demand;
  std::atomic<uint64_t> steps = 0;
  std::atomic<uint64_t> skipped = 0;
  std::atomic<uint64_t> taken = 0;

  std::atomic<uint64_t> next_look_ns = 0;
  std::mutex mutex;  // for all below
  bool is_time_up = false;
  off_t demands = 0;

  void fire() {
    steps = skipped = taken = 0;
    has_begun = true;
  }
};

// Opened anew each time, since only that shows another machine's write on NFS.
bool has_new_demand(Triggers& triggers, uint64_t host_ns) {
  const NoCancellation no_cancellation;
  const int descriptor =
      open((options().output / format::kTriggersFile).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct stat status {};
  fstat(descriptor, &status);
  close(descriptor);
  const auto written =
      std::chrono::seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
  const auto started =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(host_ns);
  // What was asked before this process began was not asked of it. A file's time lags by up to a tick.
  const bool is_ours = triggers.next_look_ns > 0 || written + kTriggerLatency > started;
  return std::exchange(triggers.demands, status.st_size) != status.st_size && is_ours;
}

}  // namespace

void watch_triggers(uint64_t host_ns) {
  auto& triggers = per_process<Triggers>();
  if (host_ns < triggers.next_look_ns.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(triggers.mutex);
  if (host_ns < triggers.next_look_ns) return;
  uint64_t next_look_ns = UINT64_MAX;
  if (const std::optional<double> after = options().after; after && !triggers.is_time_up) {
    const auto due_ns = static_cast<uint64_t>(std::min(1e9 * *after, 1e18));
    triggers.is_time_up = host_ns >= due_ns;
    triggers.is_time_up ? triggers.fire() : void(next_look_ns = due_ns);
  }
  if (options().on_demand) {
    if (has_new_demand(triggers, host_ns)) triggers.fire();
    next_look_ns =
        std::min<uint64_t>(next_look_ns, host_ns + std::chrono::nanoseconds(kTriggerLatency).count());
  }
  triggers.next_look_ns = next_look_ns;
}

Choice triggers_choice(const Site& site) {
  const auto& triggers = per_process<Triggers>();
  if (!triggers.has_begun) return Choice::kBeforeTrigger;
  if (!options().step.empty()) {
    const uint64_t begun = triggers.steps + (site.begins_step ? 1 : 0);
    if (begun == 0 || !options().steps.contains(begun - 1)) return Choice::kSteps;
  }
  if (triggers.skipped < options().skip) return Choice::kSkip;
  return triggers.taken < options().count ? Choice::kChosen : Choice::kCount;
}

void count_for_triggers(const Site& site, Choice choice) {
  auto& triggers = per_process<Triggers>();
  if (site.begins_step) ++triggers.steps;
  if (choice == Choice::kSkip) ++triggers.skipped;
  if (format::may_have_snapshot(choice) || choice == Choice::kChained) ++triggers.taken;
}

}  // namespace clc::layer
