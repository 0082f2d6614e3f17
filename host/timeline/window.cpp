#include "host/timeline/window.hpp"

#include <algorithm>

namespace clc {

LaunchWindow::LaunchWindow(const format::Process& process, const Clocks& clocks, const NumberSet& launches)
    : is_whole_(launches.is_everything() && process.cuts.empty()) {
  if (is_whole_) return;
  std::vector<Interval> times;
  std::vector<Interval> places;
  const format::Launch* previous = nullptr;
  for (const format::Launch& launch : process.launches) {
    if (!launches.contains(launch.number)) continue;
    const Interval ran = clocks.execution(launch).value_or(Interval{launch.host_ns, launch.host_ns});
    if (previous == nullptr || previous->number + 1 != launch.number) {
      times.push_back(ran);
      places.push_back({launch.place});
    }
    times.back() = {std::min(times.back().begin, ran.begin), std::max(times.back().end, ran.end)};
    places.back().end = launch.place;
    previous = &launch;
  }
  for (size_t run = 0; run < places.size(); ++run) {
    const auto next = std::ranges::upper_bound(process.launches, places[run].end, {}, &format::Launch::place);
    auto transfer =
        std::ranges::upper_bound(process.transfers, places[run].end, {}, &format::Transfer::place);
    places[run].end = next != process.launches.end() ? next->place : UINT64_MAX;
    for (; transfer != process.transfers.end() && transfer->place < places[run].end; ++transfer) {
      if (const auto ran = clocks.execution(transfer->queue, transfer->timing))
        times[run].end = std::max(times[run].end, ran->end);
    }
  }
  times_ = Coverage(std::move(times));
  places_ = Coverage(std::move(places));
}

bool LaunchWindow::holds(const format::Transfer& transfer) const {
  return is_whole_ || places_.overlap({transfer.place, transfer.place + 1}) > 0;
}

Coverage LaunchWindow::clip(Coverage coverage) const {
  if (is_whole_) return coverage;
  std::vector<Interval> inside;
  for (const Interval& interval : coverage.intervals()) {
    for (auto own = std::ranges::upper_bound(times_.intervals(), interval.begin, {}, &Interval::end);
         own != times_.intervals().end() && own->begin < interval.end; ++own)
      inside.push_back({std::max(own->begin, interval.begin), std::min(own->end, interval.end)});
  }
  return Coverage(std::move(inside));
}

Coverage overhead_of(const format::Process& process) {
  std::vector<Interval> pauses;
  pauses.reserve(process.overheads.size());
  for (const auto& pause : process.overheads)
    pauses.push_back({pause.host_ns, pause.host_ns + pause.duration_ns});
  return Coverage(std::move(pauses));
}

}  // namespace clc
