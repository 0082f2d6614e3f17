#include "inspect/model/tracks.hpp"

#include <algorithm>
#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc::inspect {

void add_tracks(const std::string& name, std::vector<Span> spans, std::vector<Track>& tracks) {
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return span.time.begin; });
  const size_t first = tracks.size();
  std::set<size_t> free;
  std::set<std::pair<uint64_t, size_t>> busy_until;
  for (const Span& span : spans) {
    for (; !busy_until.empty() && busy_until.begin()->first <= span.time.begin;
         busy_until.erase(busy_until.begin())) {
      free.insert(busy_until.begin()->second);
    }
    if (free.empty()) {
      free.insert(tracks.size());
      tracks.push_back(
          {tracks.size() == first ? name : fmt::format("{} ({})", name, tracks.size() - first + 1)});
    }
    const size_t row = free.extract(free.begin()).value();
    tracks[row].spans.push_back(span);
    busy_until.emplace(span.time.end, row);
  }
}

std::vector<Track> queue_tracks(const Process& process, const Clocks& clocks) {
  std::map<Id, std::vector<Span>> by_queue;
  for (const Launch& launch : process.launches) {
    if (const auto ran = clocks.execution(launch)) by_queue[launch.site->queue].push_back({*ran, &launch});
  }
  for (const format::Transfer& transfer : process.transfers) {
    if (const auto ran = clocks.execution(transfer.queue, transfer.timing)) {
      by_queue[transfer.queue].push_back({*ran, nullptr, &transfer});
    }
  }
  std::vector<Track> tracks;
  for (auto& [queue, spans] : by_queue) {
    const format::Device& device = process.devices.at(process.queues.at(queue).device);
    add_tracks(fmt::format("queue #{} on {}", queue, trim(device.name)), std::move(spans), tracks);
  }
  return tracks;
}

std::map<uint32_t, Coverage> overhead_by_thread(const Process& process) {
  std::map<uint32_t, std::vector<Interval>> pauses;
  for (const format::OverheadRecord& pause : process.overheads) {
    pauses[pause.thread].push_back({pause.host_ns, pause.host_ns + pause.duration_ns});
  }
  std::map<uint32_t, Coverage> overhead;
  for (auto& [thread, intervals] : pauses) overhead.emplace(thread, std::move(intervals));
  return overhead;
}

std::vector<Track> build_tracks(const Process& process) {
  std::vector<Span> spans;
  for (const auto& [id, program] : process.programs) {
    const uint64_t begin = program.build.host_ns;
    if (program.result)
      spans.push_back({.time = {begin, begin + program.result->duration_ns}, .program = &program});
  }
  std::vector<Track> tracks;
  add_tracks("builds", std::move(spans), tracks);
  return tracks;
}

}  // namespace clc::inspect
