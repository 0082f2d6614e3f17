#include "host/timeline/clocks.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"

namespace clc {
namespace {

// Crystals differ by tens of parts in a million, and NTP slews the host's clock by up to this.
constexpr double kMostDrift = 500e-6;
// Within this, drift is less than a microsecond, so only the closest bound is kept.
constexpr uint64_t kStretchNs = 1'000'000;

}  // namespace

Clocks::Clocks(const format::Process& process) : process_(process) {
  for (const format::Launch& launch : process.launches)
    observe(launch.site->queue, launch.host_ns, launch.timing);
  for (const auto& transfer : process.transfers) observe(transfer.queue, transfer.host_ns, transfer.timing);
  for (auto& [id, clock] : devices_) clock.fit_line();
}

// Of all lines that keep every bound, the one that is lowest on average. It is the edge of the bounds' upper
// hull that spans their middle.
void Clocks::DeviceClock::fit_line() {
  std::ranges::sort(bounds, {}, &Bound::device_ns);
  const auto slope = [](const Bound& from, const Bound& to) {
    return static_cast<double>(static_cast<int64_t>(to.offset - from.offset)) /
           std::max<double>(to.device_ns - from.device_ns, 1);
  };
  std::vector<Bound> hull;
  for (const Bound& bound : bounds) {
    while (hull.size() > 1 && slope(hull.end()[-2], hull.back()) <= slope(hull.back(), bound))
      hull.pop_back();
    hull.push_back(bound);
  }
  first_ns = bounds.front().device_ns;
  last_ns = bounds.back().device_ns;
  const uint64_t middle_ns = first_ns + (last_ns - first_ns) / 2;
  const auto after = std::ranges::upper_bound(hull, middle_ns, {}, &Bound::device_ns);
  if (after != hull.end()) drift = std::clamp(slope(after[-1], *after), -kMostDrift, kMostDrift);
  offset = bounds.front().offset;
  for (const Bound& bound : hull) offset += std::max<int64_t>(bound.offset - offset_at(bound.device_ns), 0);
  bounds = {};
}

// Nothing is known of the drift outside the bounds.
uint64_t Clocks::DeviceClock::offset_at(uint64_t device_ns) const {
  const auto elapsed = static_cast<double>(std::clamp(device_ns, first_ns, last_ns) - first_ns);
  return offset + static_cast<int64_t>(drift * elapsed);
}

// No command is queued before its call begins, so each bounds the offset from below.
void Clocks::observe(format::Id queue, uint64_t host_ns, const format::Timing& timing) {
  if (!timing.timed) return;
  DeviceClock& clock = devices_[process_.queues.at(queue).device];
  // Some drivers leave the queued time at 0; the start is then the only bound.
  const uint64_t queued_ns = timing.queued_ns != 0 ? timing.queued_ns : timing.started_ns;
  const Bound bound{queued_ns, host_ns - queued_ns};
  if (clock.bounds.empty() || clock.bounds.back().device_ns / kStretchNs != queued_ns / kStretchNs) {
    clock.bounds.push_back(bound);
  } else if (static_cast<int64_t>(bound.offset - clock.bounds.back().offset) > 0) {
    clock.bounds.back() = bound;
  }
  clock.longest_ns = std::max(clock.longest_ns, timing.device_ns());
}

bool Clocks::is_credible(format::Id device) const {
  const auto found = devices_.find(device);
  return found == devices_.end() || found->second.longest_ns > 1;
}

std::vector<std::string> Clocks::doubts() const {
  std::vector<std::string> lines;
  for (const auto& [id, device] : process_.devices) {
    if (is_credible(id)) continue;
    lines.push_back(fmt::format(
        "{} says that no command took over 1 ns, which is not credible; its device times are left out",
        device.name));
  }
  return lines;
}

std::optional<Interval> Clocks::execution(format::Id queue, const format::Timing& timing) const {
  if (!timing.timed) return std::nullopt;
  const DeviceClock& clock = devices_.at(process_.queues.at(queue).device);
  if (clock.longest_ns <= 1) return std::nullopt;
  const auto on_host = static_cast<int64_t>(timing.started_ns + clock.offset_at(timing.started_ns));
  const uint64_t begin = std::max<int64_t>(on_host, 0);
  return Interval{begin, begin + std::min(timing.device_ns(), UINT64_MAX - begin)};
}

std::optional<uint64_t> Clocks::device_ns(const format::Launch& launch) const {
  const std::optional<Interval> ran = execution(launch);
  return ran ? std::optional(ran->length()) : std::nullopt;
}

uint64_t queue_wait_ns(const format::Launch& launch) {
  uint64_t turn_ns = launch.timing.started_ns;
  if (launch.snapshot != nullptr && launch.snapshot->outputs) {
    const uint64_t first_read_ns = launch.snapshot->outputs->window_begin_ns;
    if (first_read_ns != 0) turn_ns = std::min(turn_ns, first_read_ns);
  }
  const uint64_t queued_ns = launch.timing.queued_ns;
  return queued_ns != 0 && turn_ns > queued_ns ? turn_ns - queued_ns : 0;
}

uint64_t start_offset_ns(const format::Capture& capture, const format::Process& process) {
  uint64_t first = process.info.start_unix_ns;
  for (const auto& other : capture.processes()) {
    if (other->info.start_unix_ns != 0) first = std::min(first, other->info.start_unix_ns);
  }
  return process.info.start_unix_ns - first;
}

}  // namespace clc
