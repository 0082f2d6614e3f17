#pragma once

#include <algorithm>
#include <variant>

#include "replay/engine/activity.hpp"
#include "replay/engine/caveats.hpp"
#include "results/timing.hpp"

namespace clc::replay {

// Each of these ends a run early.

// What the device or the capture lacks. Never a fault of our own.
struct Lack {
  std::string what;
  std::string text() const { return what; }
  bool operator==(const Lack&) const = default;
};

struct BuildFailure {
  std::string error;  // the compiler's first, or why its kernel does not fit the launch
  std::string text() const { return error; }
  std::string_view without_place() const { return std::string_view(error).substr(error.rfind(": ") + 1); }
  bool operator==(const BuildFailure&) const = default;
};

struct DeviceFault {
  bool is_of_kernel = true;
  int32_t error = 0;
  std::string text() const;
  bool operator==(const DeviceFault&) const = default;
};

// Of the worker.
struct Death {
  std::string cause;  // "SIGSEGV", "exit status 1"
  Stage stage = Stage::kRunning;
  std::string text() const;
  bool operator==(const Death&) const = default;
};

struct Timeout {
  double seconds = 0;
  Stage stage = Stage::kRunning;
  std::string text() const;
  bool operator==(const Timeout&) const = default;
};

enum class Fault : uint8_t { kNone, kBadAccess, kRace, kUninitialized, kDivisionByZero };

// A fault in the kernel, as Oclgrind reported it.
struct Diagnosis {
  struct Place {
    std::string where;  // "line 4 (column 8) of input.cl"
    std::string source;
    bool operator==(const Place&) const = default;
  };

  Fault fault = Fault::kNone;
  std::string headline;
  std::vector<Place> places;  // a race has two, and a divergence too

  std::string text() const;
  bool operator==(const Diagnosis&) const = default;
};

using Ending = std::variant<std::monostate, Lack, BuildFailure, DeviceFault, Death, Timeout, Diagnosis>;

// All that is known of a run. Default-constructed, nothing speaks against it.
struct Evidence {
  // These ask decide().
  Status status() const;
  std::string reason() const;
  bool passed() const { return is_pass(status()); }

  Fault fault() const;
  // By a crash, or by a fault that Oclgrind reported.
  bool was_aborted() const;
  bool ended_in_build() const;
  // The launch of a chain in which it ended.
  std::optional<uint64_t> fatal_launch() const;
  // The first of that kind, or null.
  template <typename Kind>
  const Kind* find() const {
    const auto found =
        std::ranges::find_if(caveats, [](const Caveat& each) { return std::holds_alternative<Kind>(each); });
    return found != caveats.end() ? &std::get<Kind>(*found) : nullptr;
  }
  Evidence& add(Caveat caveat) {
    caveats.push_back(std::move(caveat));
    return *this;
  }

  Ending ending;
  std::string log;  // a build log, or a driver's diagnosis
  bool ran = false;
  double run_ns = 0;  // on the host's clock
  // Of a chain, the memory at the end and the first few wrong read-backs.
  std::vector<RangeComparison> differences;
  uint64_t inexact = 0;                // ranges, whether they are among those or not
  std::vector<std::string> ignored;    // ranges that were not judged
  std::vector<std::string> ruled_out;  // of those, the ones that a rule took away
  bool disagrees_with_itself = false;
  bool may_be_hosts_work = false;  // it left bytes alone that differ, and that the host can write
  std::optional<ChainFacts> chain;
  std::string unchecked;        // as in Chain
  std::vector<Caveat> caveats;  // in the order in which they came up
};

// The only writer of a status.
Verdict decide(const Evidence& evidence);

std::string describe_range(const RangeComparison& difference);

inline bool is_wrong(const RangeComparison& difference) {
  return difference.comparison.verdict == Comparison::Verdict::kMismatch;
}

}  // namespace clc::replay
