#include "inspect/report/timeline.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "host/timeline/activity.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/tracks.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kMostTracks = 256;
constexpr size_t kMostLevels = 4000;
constexpr size_t kMostBytesOfAGroup = 20;

struct ProcessTrack {
  const Process* process = nullptr;
  Track track;
};

std::vector<Track> tracks_of(const Process& process) {
  std::vector<Track> tracks;
  std::map<uint32_t, std::vector<Span>> phases;
  for (const format::Phase& phase : process.phases) {
    phases[phase.thread].push_back(
        {.time = {phase.begin_ns, std::max(phase.begin_ns, phase.end_ns)}, .phase = &phase});
  }
  for (auto& [thread, spans] : phases)
    add_tracks(fmt::format("phases of thread {}", thread), std::move(spans), tracks);
  const Clocks clocks(process);
  std::ranges::move(queue_tracks(process, clocks), std::back_inserter(tracks));
  std::vector<Span> untimed;
  for (const Launch& launch : process.launches) {
    if (!clocks.execution(launch)) untimed.push_back({{launch.host_ns, launch.host_ns}, &launch});
  }
  add_tracks("not timed, as enqueued", std::move(untimed), tracks);
  std::ranges::move(build_tracks(process), std::back_inserter(tracks));
  std::vector<Span> pauses;
  for (const auto& [thread, overhead] : overhead_by_thread(process)) {
    for (const Interval& pause : overhead.intervals()) pauses.push_back({pause});
  }
  add_tracks("capture overhead", std::move(pauses), tracks);
  return tracks;
}

// The kinds and names that spans refer to by index.
class Legend {
 public:
  size_t index_of(const Process& process, const Span& span) {
    const auto [place, added] = indices_.try_emplace(entry_of(process, span), entries.size());
    if (added) entries.push_back({{"kind", place->first.first}, {"name", display_name(place->first.second)}});
    return place->second;
  }

  Json entries = Json::array();

 private:
  static std::pair<std::string, std::string> entry_of(const Process& process, const Span& span) {
    if (span.launch != nullptr) return {"kernel", process.kernel_of(*span.launch).name};
    if (span.transfer != nullptr) return {"transfer", name_of(span.transfer->kind)};
    if (span.program != nullptr) return {"build", "build"};
    if (span.phase != nullptr) return {"phase", process.names.at(span.phase->name)};
    return {"capture", "capture"};
  }

  std::map<std::pair<std::string, std::string>, size_t> indices_;
};

// Where the group that begins at `first` ends: it takes its neighbours while they fit in a grain.
size_t group_end(const std::vector<Span>& spans, size_t first, uint64_t grain_ns) {
  size_t end = first + 1;
  while (end < spans.size() && spans[end].time.end - spans[first].time.begin < grain_ns) ++end;
  return end;
}

// Five numbers a group: the gap before it, its length, its idle part, its longest span's legend entry, its
// count.
Json spans_json(const ProcessTrack& row, uint64_t origin_ns, uint64_t grain_ns, Legend& legend) {
  Json groups = Json::array();
  const std::vector<Span>& spans = row.track.spans;
  uint64_t previous_end = 0;
  for (size_t first = 0, end = 0; first < spans.size(); first = end) {
    const Span* longest = &spans[first];
    uint64_t busy_ns = 0;
    end = group_end(spans, first, grain_ns);
    for (const Span& span : std::span(spans).subspan(first, end - first)) {
      if (span.time.length() > longest->time.length()) longest = &span;
      busy_ns += span.time.length();
    }
    const Interval time{origin_ns + spans[first].time.begin, origin_ns + spans[end - 1].time.end};
    groups.push_back({time.begin - previous_end, time.length(), time.length() - busy_ns,
                      legend.index_of(*row.process, *longest), end - first});
    previous_end = time.end;
  }
  return groups;
}

// The finest grain, in steps of two, that leaves few enough groups.
uint64_t grain_for(const std::vector<ProcessTrack>& rows, size_t most_spans) {
  for (uint64_t grain_ns = 0;; grain_ns = std::max<uint64_t>(2 * grain_ns, 1000)) {
    size_t groups = 0;
    for (const auto& [process, track] : rows) {
      for (size_t first = 0; first < track.spans.size() && groups <= most_spans; ++groups) {
        first = group_end(track.spans, first, grain_ns);
      }
    }
    if (groups <= most_spans || grain_ns > UINT64_MAX / 4) return grain_ns;
  }
}

// The sum over the processes. Thinning keeps each stretch's highest level, so the peak stays.
Json levels_json(const Capture& capture) {
  std::vector<std::pair<uint64_t, uint64_t>> steps;  // a time, and the change modulo 2^64
  for (const auto& process : capture.processes()) {
    const uint64_t origin_ns = start_offset_ns(capture, *process);
    uint64_t bytes = 0;
    for (const MemoryLevel& level : memory_levels(*process)) {
      steps.emplace_back(origin_ns + level.host_ns, level.bytes - std::exchange(bytes, level.bytes));
    }
    if (bytes != 0 && capture.processes().size() > 1) steps.emplace_back(origin_ns + process->end_ns, -bytes);
  }
  std::ranges::stable_sort(steps, {}, [](const auto& step) { return step.first; });
  for (size_t i = 1; i < steps.size(); ++i) steps[i].second += steps[i - 1].second;
  Json levels = Json::array();
  const size_t stride = 2 * steps.size() / kMostLevels + 1;
  for (size_t first = 0; first < steps.size(); first += stride) {
    const auto stretch = std::span(steps).subspan(first, std::min(stride, steps.size() - first));
    const auto& highest =
        *std::ranges::max_element(stretch, {}, [](const auto& step) { return step.second; });
    levels.push_back(highest);
    if (&highest != &stretch.back()) levels.push_back(stretch.back());
  }
  return levels;
}

// Takes the launches that it lists out of `tracks`, the first of which is the page's row `first_row`.
LaunchList list_launches(const Capture& capture, const Process& process, CaptureTypes& types,
                         std::vector<Track>& tracks, size_t first_row, size_t most_bytes,
                         const LaunchList::Wanted& wanted) {
  const Clocks clocks(process);
  const uint64_t origin_ns = start_offset_ns(capture, process);
  std::vector<PlacedLaunch> placed;
  for (size_t i = 0; i < tracks.size(); ++i) {
    const auto row = first_row + i < kMostTracks ? std::optional(first_row + i) : std::nullopt;
    for (const Span& span : tracks[i].spans) {
      if (span.launch != nullptr)
        placed.push_back({span.launch, origin_ns + span.time.begin, clocks.device_ns(*span.launch), row});
    }
  }
  LaunchList list(types, process, std::move(placed), most_bytes, wanted);
  for (Track& track : tracks)
    std::erase_if(track.spans,
                  [&](const Span& span) { return span.launch != nullptr && list.has(*span.launch); });
  return list;
}

}  // namespace

Json timeline_json(const Capture& capture, CaptureTypes& types, size_t most_bytes,
                   const LaunchList::Wanted& wanted) {
  Json memory = levels_json(capture);
  most_bytes -= std::min(most_bytes / 2, packed_size(memory));
  const size_t bytes_for_groups = most_bytes / 6;
  size_t bytes_for_launches = most_bytes - bytes_for_groups;
  size_t launches_left = 0;
  for (const auto& process : capture.processes()) launches_left += process->launches.size() + 1;

  std::vector<ProcessTrack> rows;
  Json lists = Json::array();
  size_t left_out = 0;
  uint64_t end_ns = 0;
  for (const auto& process : capture.processes()) {
    end_ns = std::max(end_ns, start_offset_ns(capture, *process) + process->end_ns);
    std::vector<Track> tracks = tracks_of(*process);
    // By its launches, but with enough for a small process beside a large one.
    const size_t share = std::max(bytes_for_launches * (process->launches.size() + 1) / launches_left,
                                  bytes_for_launches / capture.processes().size() / 4);
    LaunchList list = list_launches(capture, *process, types, tracks, rows.size(), share, wanted);
    bytes_for_launches -= std::min(bytes_for_launches, list.size());
    lists.push_back(std::move(list).json());
    launches_left -= process->launches.size() + 1;
    for (Track& track : tracks) {
      if (rows.size() < kMostTracks) {
        rows.push_back({process.get(), std::move(track)});
      } else {
        ++left_out;
      }
    }
  }
  const uint64_t grain_ns = grain_for(rows, (bytes_for_groups + bytes_for_launches / 4) / kMostBytesOfAGroup);
  Legend legend;
  Json tracks = Json::array();
  for (const ProcessTrack& row : rows) {
    tracks.push_back({{"process", row.process->number},
                      {"name", row.track.name},
                      {"spans", spans_json(row, start_offset_ns(capture, *row.process), grain_ns, legend)}});
  }
  return {{"end_ns", end_ns},
          {"grain_ns", grain_ns},
          {"tracks_left_out", left_out},
          {"legend", std::move(legend.entries)},
          {"tracks", std::move(tracks)},
          {"launches", std::move(lists)},
          {"memory", std::move(memory)}};
}

}  // namespace clc::inspect
