#include "replay/plan/typical_launch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clc::replay {
namespace {

// Within this factor, two launches count as alike.
constexpr double kAlike = 4;
// As on replay, a few nanoseconds are a driver's placeholder and no kernel's time.
constexpr double kLeastCredible = 10;

// Half of the group's time goes into launches that take at least this long. The very slowest are left out,
// since the machine may have stalled in them.
double typical_ns(const Group& group) {
  std::vector<double> times = group.captured_ns;
  std::ranges::sort(times);
  if (times.size() >= 4) times.resize(times.size() - std::max<size_t>(times.size() / 50, 1));
  double left = std::accumulate(times.begin(), times.end(), 0.0) / 2;
  const auto middle = std::ranges::find_if(times, [&](double time) { return (left -= time) <= 0; });
  return middle != times.end() ? *middle : 0;
}

double distance(double time, double typical) {
  return time < kLeastCredible ? INFINITY : std::max(time / typical, typical / time);
}

}  // namespace

std::vector<LaunchRef> by_typicality(const Group& group) {
  std::vector<LaunchRef> snapshots = group.replayable;
  const double typical = typical_ns(group);
  if (typical < kLeastCredible) return snapshots;
  std::ranges::stable_sort(
      snapshots, {}, [&](LaunchRef each) { return distance(each.launch->timing.device_ns(), typical); });
  return snapshots;
}

Representation representation_of(const Group& group, const format::Launch& launch,
                                 std::optional<double> replayed_ns) {
  const double typical = typical_ns(group);
  const auto captured = static_cast<double>(launch.timing.device_ns());
  if (typical < kLeastCredible || captured < kLeastCredible) return {static_cast<double>(group.launches)};
  // A snapshot leaves the device idle and its caches cold, which can make a usual launch look like a long
  // one.
  const double own = replayed_ns ? std::min(captured, std::max(*replayed_ns, typical)) : captured;
  const double mean =
      std::accumulate(group.captured_ns.begin(), group.captured_ns.end(), 0.0) / group.captured_ns.size();
  return {group.launches * mean / own, distance(own, typical) <= kAlike, captured, mean};
}

std::vector<Result*> typical_results(std::span<Result> results, const Request& request,
                                     const std::function<bool(const Group&, LaunchRef)>& is_preferred) {
  std::vector<Result*> chosen;
  std::map<size_t, std::map<const format::Launch*, Result*>> by_group;
  for (Result& result : results) {
    if (!result.task.workload.is_chain)
      by_group[result.task.group->number][&result.task.workload.first_launch()] = &result;
    if (result.task.workload.is_chain && result.evidence.ran) chosen.push_back(&result);
  }
  for (const auto& [number, members] : by_group) {
    const Group& group = *members.begin()->second->task.group;
    std::vector<LaunchRef> order = by_typicality(group);
    if (is_preferred)
      std::stable_partition(order.begin(), order.end(),
                            [&](LaunchRef each) { return is_preferred(group, each); });
    if (request.selection.shard && !members.contains(order.front().launch)) continue;
    for (const LaunchRef& candidate : order) {
      const auto member = members.find(candidate.launch);
      if (member == members.end() || !member->second->evidence.ran) continue;
      chosen.push_back(member->second);
      break;
    }
  }
  return chosen;
}

}  // namespace clc::replay
