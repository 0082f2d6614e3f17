#include "host/timeline/activity.hpp"

#include <algorithm>

namespace clc {
namespace {

std::map<format::Id, Coverage> busy_times(const format::Process& process, const Clocks& clocks) {
  std::map<format::Id, std::vector<Interval>> by_device;
  const auto add = [&](format::Id queue, const format::Timing& timing) {
    if (const auto ran = clocks.execution(queue, timing)) {
      by_device[process.queues.at(queue).device].push_back(*ran);
    }
  };
  for (const format::Launch& launch : process.launches) add(launch.site->queue, launch.timing);
  for (const format::Transfer& transfer : process.transfers) add(transfer.queue, transfer.timing);
  std::map<format::Id, Coverage> busy;
  for (auto& [device, intervals] : by_device) busy.emplace(device, std::move(intervals));
  return busy;
}

// The time within `overhead` for which any device was busy.
uint64_t hidden_overhead(const Coverage& overhead, const std::map<format::Id, Coverage>& busy) {
  std::vector<Interval> hidden;
  for (const auto& [device, coverage] : busy) {
    for (const Interval& ran : coverage.intervals()) {
      if (overhead.overlap(ran) > 0) hidden.push_back(ran);
    }
  }
  const Coverage any_device(std::move(hidden));
  uint64_t total = 0;
  for (const Interval& ran : any_device.intervals()) total += overhead.overlap(ran);
  return total;
}

const format::Memory* memory_of(const format::Process& process, const format::LifetimeRecord& event) {
  const auto found = process.memory.find(event.id);
  return event.kind == format::ObjectKind::kMemory && found != process.memory.end() ? &found->second
                                                                                    : nullptr;
}

}  // namespace

Activity activity_of(const format::Process& process, const Clocks& clocks, const LaunchWindow& window) {
  const Coverage overhead = window.clip(overhead_of(process));
  std::map<format::Id, Coverage> busy = busy_times(process, clocks);
  for (auto& [device, coverage] : busy) coverage = window.clip(std::move(coverage));

  Activity activity{.elapsed_ns = window.is_whole() ? process.end_ns : window.times().length(),
                    .capture_ns = overhead.length()};
  const auto extend_over = [&](const Coverage& coverage) {
    if (!window.is_whole() || coverage.intervals().empty()) return;
    activity.elapsed_ns = std::max(activity.elapsed_ns, coverage.intervals().back().end);
  };
  extend_over(overhead);
  for (const auto& [device, coverage] : busy) extend_over(coverage);
  activity.wall_ns = activity.elapsed_ns - (activity.capture_ns - hidden_overhead(overhead, busy));
  for (const auto& [device, coverage] : busy) {
    const uint64_t busy_ns = coverage.length();
    activity.devices[device] = {busy_ns, activity.wall_ns - busy_ns};
  }
  return activity;
}

std::vector<MemoryLevel> memory_levels(const format::Process& process) {
  std::vector<MemoryLevel> levels;
  std::unordered_map<format::Id, uint64_t> views;  // by allocation, itself included
  MemoryLevel level;
  for (const format::LifetimeRecord& event : process.lifetimes) {
    const format::Memory* memory = memory_of(process, event);
    if (memory == nullptr || memory->kind == format::MemoryKind::UsmHost) continue;
    const uint64_t size = process.memory.at(memory->allocation).size;
    uint64_t& alive = views[memory->allocation];
    if (event.released ? alive == 0 || --alive > 0 : alive++ > 0) continue;
    // Threads may write their records slightly out of order.
    level = {std::max(level.host_ns, event.host_ns),
             event.released ? level.bytes - size : level.bytes + size};
    levels.push_back(level);
  }
  return levels;
}

void add_unreleased(const format::Process& process, std::map<format::ObjectKind, Unreleased>& into) {
  std::unordered_map<format::Id, const format::LifetimeRecord*> alive;
  for (const format::LifetimeRecord& event : process.lifetimes) {
    if (event.released) {
      alive.erase(event.id);
    } else {
      alive.emplace(event.id, &event);
    }
  }
  for (const auto& [id, event] : alive) {
    Unreleased& unreleased = into[event->kind];
    ++unreleased.objects;
    const format::Memory* memory = memory_of(process, *event);
    if (memory != nullptr && memory->allocation == id) unreleased.bytes += memory->size;
  }
}

}  // namespace clc
