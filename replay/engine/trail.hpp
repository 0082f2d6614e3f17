#pragma once

#include "probe/notes.hpp"
#include "results/finding.hpp"

namespace clc::replay {

// Bytes whose stores are watched for.
struct Spot {
  std::string argument;          // that they are in; or else
  uint32_t memory = UINT32_MAX;  // the note that places them; none for a pixel
  uint64_t offset = 0;           // in that; or a pixel's address, once `argument` is resolved
  uint64_t size = 1;
  uint64_t group = 0;  // as clc_trail has it, like the next
  uint32_t barriers = UINT32_MAX;
};

// Runs each launch with notes. It is a job, like those of experiment.hpp.
struct TakeNotes {
  WorkSize work_item;  // to follow, if any
  std::optional<Spot> watched;
  uint32_t kept_rounds = UINT32_MAX;  // of each loop, at most
  bool only_stores = false;
  bool seeks_nonfinite = false;
  bool checks_result = false;  // against that of the plain kernel
};

// What came of that, for one launch.
struct Trail {
  uint64_t launch = 0;
  std::string kernel;
  std::string obstacle;  // if not empty, there is nothing else
  std::vector<probe::Note> notes;
  std::vector<results::SourceLine> files;  // of each unit
  std::vector<uint64_t> extents;           // the bytes that each argument points to

  WorkSize work_item;
  uint64_t group = 0;
  WorkSize local;
  std::vector<uint32_t> entries;
  uint32_t kept_rounds = UINT32_MAX;
  bool is_cut = false;  // for lack of room

  std::optional<Spot> watched;    // without an argument
  std::vector<WorkSize> writers;  // of that, the last one first
  std::vector<WorkSize> makers;   // of NaNs and infinities
  bool changes_result = false;    // beyond rounding, and in the watched bytes if there are any
};

}  // namespace clc::replay
