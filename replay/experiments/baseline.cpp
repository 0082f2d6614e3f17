#include "replay/experiments/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clc::replay {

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
