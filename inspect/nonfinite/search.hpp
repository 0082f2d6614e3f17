#pragma once

#include "common/values/nonfinite.hpp"
#include "inspect/model/selection.hpp"
#include "launch/rules.hpp"

namespace clc::inspect {

// The first of some NaNs or infinities in an argument.
struct NumberPlace {
  std::string argument;
  uint64_t index = 0;
  std::string path;   // inside that element
  std::string value;  // "nan", "-inf"
  uint64_t count = 0;
  bool is_leftover = false;  // of an input: nothing had written that memory
};

// A launch that writes a NaN, or an infinity.
struct NonfiniteWriter {
  format::LaunchRef launch;
  NumberPlace written;
  // What its arguments held before.
  std::vector<NumberPlace> nans_given;
  std::vector<NumberPlace> infinities_given;
  std::vector<std::string> unread;  // inputs that are untyped or ignored
  uint64_t unseen_before = 0;       // launches of its process

  // On the wall clock, which alone is common to processes.
  uint64_t time_ns() const { return launch.process->info.start_unix_ns + launch.launch->host_ns; }
};

struct UnseenLaunches {
  const Process* process = nullptr;
  std::string reason;
  format::LaunchRuns runs;
  uint64_t count = 0;
};

// A process is searched until both are found.
struct NonfiniteFindings {
  std::optional<NonfiniteWriter> nan;
  std::optional<NonfiniteWriter> infinity;
  uint64_t seen = 0;
  std::vector<UnseenLaunches> unseen;
  bool has_snapshot = false;  // among the launches that were looked at
  bool has_loss = false;      // of a snapshot that was to be searched
};

NonfiniteFindings find_nonfinite(const Capture& capture, const Filter& filter, const Rules& rules);

}  // namespace clc::inspect
