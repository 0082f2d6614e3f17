#pragma once

#include <tuple>

#include "launch/capture_types.hpp"

// Memory that nothing wrote holds whatever the allocator had there: on a CPU, the application's freed heap.
namespace clc::unwritten {

// One look at memory: half of a snapshot's region, or at its own place, a Holding or a transfer's Cargo.
struct Sighting {
  uint64_t place = 0;
  size_t region = 0;
  bool is_output = false;

  bool operator<(const Sighting& other) const {
    return std::tie(place, region, is_output) < std::tie(other.place, other.region, other.is_output);
  }
};

// Only those with something to mark. Sightings that are alike share their marks.
using Findings = std::map<Sighting, std::shared_ptr<const format::Marks>>;

// Follows the process up to a place in its journal. A sighting that is damaged tells nothing.
Findings search(CaptureTypes& types, const format::Process& process, uint64_t until = UINT64_MAX);

// Fills the process's `marks` with those. Each marked sighting gets a content id of its own.
void mark(format::Capture& capture, size_t process, uint64_t until = UINT64_MAX);

}  // namespace clc::unwritten
