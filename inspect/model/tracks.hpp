#pragma once

#include "host/timeline/clocks.hpp"

namespace clc::inspect {

// Something that took time, on its process's host clock.
struct Span {
  Interval time;
  const Launch* launch = nullptr;
  const format::Transfer* transfer = nullptr;
  const format::Program* program = nullptr;
  const format::Phase* phase = nullptr;
};

// A row of a timeline: its spans are in order and never overlap.
struct Track {
  std::string name;
  std::vector<Span> spans;
};

// One track, or as many as it takes for no spans to overlap.
void add_tracks(const std::string& name, std::vector<Span> spans, std::vector<Track>& tracks);

// What each queue's device ran.
std::vector<Track> queue_tracks(const Process& process, const Clocks& clocks);

// Capture's own work, by thread.
std::map<uint32_t, Coverage> overhead_by_thread(const Process& process);

// The builds that ended.
std::vector<Track> build_tracks(const Process& process);

}  // namespace clc::inspect
