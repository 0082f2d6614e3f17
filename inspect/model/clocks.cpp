#include "inspect/model/clocks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clc::inspect {

Clocks::Clocks(const Process& process) : process_(process) {
  for (const Launch& launch : process.launches) observe(launch.site->queue, launch.host_ns, launch.timing);
  for (const auto& transfer : process.transfers) observe(transfer.queue, transfer.host_ns, transfer.timing);
}

// No command is queued before its call begins, so each bounds the offset from below.
void Clocks::observe(Id queue, uint64_t host_ns, const format::Timing& timing) {
  if (!timing.timed) return;
  DeviceClock& clock = devices_[process_.queues.at(queue).device];
  // Some drivers leave the queued time at 0; the start is then the only bound.
  const uint64_t queued_ns = timing.queued_ns != 0 ? timing.queued_ns : timing.started_ns;
  const auto offset = static_cast<int64_t>(host_ns - queued_ns);
  clock.offset = std::max(clock.offset.value_or(offset), offset);
  clock.longest_ns = std::max(clock.longest_ns, timing.device_ns());
}

bool Clocks::is_credible(Id device) const {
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

std::optional<Interval> Clocks::execution(Id queue, const format::Timing& timing) const {
  if (!timing.timed) return std::nullopt;
  const DeviceClock& clock = devices_.at(process_.queues.at(queue).device);
  if (clock.longest_ns <= 1) return std::nullopt;
  const auto on_host = static_cast<int64_t>(timing.started_ns + static_cast<uint64_t>(*clock.offset));
  const uint64_t begin = std::max<int64_t>(on_host, 0);
  return Interval{begin, begin + std::min(timing.device_ns(), UINT64_MAX - begin)};
}

std::optional<uint64_t> Clocks::device_ns(const Launch& launch) const {
  const std::optional<Interval> ran = execution(launch);
  return ran ? std::optional(ran->length()) : std::nullopt;
}

uint64_t queue_wait_ns(const Launch& launch) {
  uint64_t turn_ns = launch.timing.started_ns;
  if (launch.snapshot != nullptr && launch.snapshot->outputs) {
    const uint64_t first_read_ns = launch.snapshot->outputs->window_begin_ns;
    if (first_read_ns != 0) turn_ns = std::min(turn_ns, first_read_ns);
  }
  const uint64_t queued_ns = launch.timing.queued_ns;
  return queued_ns != 0 && turn_ns > queued_ns ? turn_ns - queued_ns : 0;
}

uint64_t start_offset_ns(const Capture& capture, const Process& process) {
  uint64_t first = process.info.start_unix_ns;
  for (const auto& other : capture.processes()) {
    if (other->info.start_unix_ns != 0) first = std::min(first, other->info.start_unix_ns);
  }
  return process.info.start_unix_ns - first;
}

}  // namespace clc::inspect
