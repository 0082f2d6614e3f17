#include "replay/experiments/baseline.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"

namespace clc::replay {

namespace {

// How many launches of its kernel came before it.
size_t place_in_kernel(LaunchRef ref) {
  const format::Process& process = *ref.process;
  const std::string& name = process.kernel_of(*ref.launch).name;
  size_t place = 0;
  for (auto launch = process.launches.begin(); &*launch != ref.launch; ++launch)
    place += process.kernel_of(*launch).name == name ? 1 : 0;
  return place;
}

}  // namespace

Baseline baseline_of_capture(const fs::path& folder, Listener& listener) {
  Baseline baseline{.capture = std::make_shared<format::Capture>(folder)};
  for (const std::string& warning : baseline.capture->warnings()) listener.note("the baseline: " + warning);
  for (const auto& process : baseline.capture->processes()) {
    std::map<std::string, size_t> launches_so_far;
    for (const format::Launch& launch : process->launches) {
      const size_t place = launches_so_far[process->kernel_of(launch).name]++;
      if (launch.snapshot == nullptr) continue;
      const auto [kernel, program] = kernel_id(*process, process->kernel_of(launch));
      baseline.entries.push_back({kernel,
                                  program,
                                  "",
                                  launch.site->global,
                                  launch.site->local,
                                  launch.number,
                                  {},
                                  {process.get(), &launch},
                                  place});
    }
  }
  if (baseline.entries.empty())
    fail("the baseline {} has no snapshot, so none of its launches can run", folder.string());
  return baseline;
}

std::optional<LaunchRef> Baseline::counterpart_of(const Task& task) const {
  const Group& group = *task.group;
  const size_t place = place_in_kernel(task.ref);
  const uint64_t values = format::hash_of_values(task.ref.launch->arguments());
  const auto likeness = [&](const Entry& entry) {
    return std::tuple(entry.global == group.global, entry.program == group.program,
                      format::hash_of_values(entry.snapshot.launch->arguments()) == values,
                      entry.place_in_kernel == place, entry.local == group.local,
                      entry.snapshot.process->number == task.ref.process->number);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (entry.kernel != group.kernel || (entry.global != group.global && entry.place_in_kernel != place))
      continue;
    if (best == nullptr || likeness(entry) > likeness(*best)) best = &entry;
  }
  return best != nullptr ? std::optional(best->snapshot) : std::nullopt;
}

bool Baseline::has_timed(const Group& group, uint64_t launch) const {
  return std::ranges::any_of(
      entries, [&](const Entry& entry) { return entry.kernel == group.kernel && entry.launch == launch; });
}

std::optional<Pace> Baseline::find(const Task& task, const Target& target, Listener& listener) const {
  const Group& group = *task.group;
  const auto likeness = [&](const Entry& entry) {
    return std::tuple(entry.device == target.info.name, entry.program == group.program,
                      entry.local == group.local, entry.launch == task.ref.launch->number);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (entry.kernel != group.kernel || (!entry.global.empty() && entry.global != group.global)) continue;
    if (best == nullptr || likeness(entry) > likeness(*best)) best = &entry;
  }
  if (best == nullptr) return std::nullopt;
  if (best->device != target.info.name) {
    listener.note(
        fmt::format("the baseline was measured on {}, and this run on {}", best->device, target.info.name));
  }
  return best->pace;
}

}  // namespace clc::replay
