#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/tracks.hpp"
#include "inspect/report/report.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kMostTracks = 256;
constexpr size_t kMostLevels = 4000;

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
  std::ranges::move(queue_tracks(process, Clocks(process)), std::back_inserter(tracks));
  std::ranges::move(build_tracks(process), std::back_inserter(tracks));
  std::vector<Span> pauses;
  for (const auto& [thread, overhead] : overhead_by_thread(process)) {
    for (const Interval& pause : overhead.intervals()) pauses.push_back({pause});
  }
  add_tracks("capture's own work", std::move(pauses), tracks);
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

// Six numbers a group: the gap before it, its length, its idle part, its longest span's legend entry, its
// count, and its first launch's number or -1.
Json spans_json(const ProcessTrack& row, uint64_t origin_ns, uint64_t grain_ns, Legend& legend) {
  Json numbers = Json::array();
  const std::vector<Span>& spans = row.track.spans;
  uint64_t previous_end = 0;
  for (size_t first = 0, end = 0; first < spans.size(); first = end) {
    const Span* longest = &spans[first];
    const Launch* launch = nullptr;
    uint64_t busy_ns = 0;
    end = group_end(spans, first, grain_ns);
    for (const Span& span : std::span(spans).subspan(first, end - first)) {
      if (span.time.length() > longest->time.length()) longest = &span;
      if (launch == nullptr) launch = span.launch;
      busy_ns += span.time.length();
    }
    const Interval time{origin_ns + spans[first].time.begin, origin_ns + spans[end - 1].time.end};
    for (const uint64_t number : {time.begin - previous_end, time.length(), time.length() - busy_ns,
                                  uint64_t{legend.index_of(*row.process, *longest)}, uint64_t{end - first}}) {
      numbers.push_back(number);
    }
    numbers.push_back(launch != nullptr ? static_cast<int64_t>(launch->number) : -1);
    previous_end = time.end;
  }
  return numbers;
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

}  // namespace

Json timeline_json(const Capture& capture, size_t most_spans) {
  std::vector<ProcessTrack> rows;
  size_t left_out = 0;
  uint64_t end_ns = 0;
  for (const auto& process : capture.processes()) {
    end_ns = std::max(end_ns, start_offset_ns(capture, *process) + process->end_ns);
    for (Track& track : tracks_of(*process)) {
      if (rows.size() < kMostTracks) {
        rows.push_back({process.get(), std::move(track)});
      } else {
        ++left_out;
      }
    }
  }
  const uint64_t grain_ns = grain_for(rows, most_spans);
  Legend legend;
  Json tracks = Json::array();
  for (const ProcessTrack& row : rows) {
    const std::string owner = capture.processes().size() > 1 ? fmt::format("p{} ", row.process->number) : "";
    tracks.push_back({{"name", owner + row.track.name},
                      {"spans", spans_json(row, start_offset_ns(capture, *row.process), grain_ns, legend)}});
  }
  return {{"end_ns", end_ns},
          {"grain_ns", grain_ns},
          {"tracks_left_out", left_out},
          {"legend", std::move(legend.entries)},
          {"tracks", std::move(tracks)},
          {"memory", levels_json(capture)}};
}

}  // namespace clc::inspect
