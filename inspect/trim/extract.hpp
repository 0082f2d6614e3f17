#pragma once

#include <set>

#include "inspect/model/selection.hpp"

namespace clc::inspect {

// What a trimmed capture keeps of one process.
struct Extract {
  std::vector<const Launch*> launches;
  // Places in the journal: each run of launches, with what follows it up to the next launch.
  std::vector<std::pair<uint64_t, uint64_t>> stretches;
  std::set<Id> programs;
  // Binaries that some process loaded, by the build of this one that they came from.
  std::set<std::pair<Id, std::string>> binaries;
  std::vector<format::Notice> notices;

  bool keeps(uint64_t place) const;
};

// By the process's number. Throws Error if some of it cannot be read whole.
std::map<size_t, Extract> choose_extracts(const Capture& capture, const Filter& filter);

}  // namespace clc::inspect
