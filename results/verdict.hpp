#pragma once

#include <array>

#include "launch/judge.hpp"
#include "results/values.hpp"

namespace clc::results {

// From best to worst.
enum class Status : uint8_t {
  kExact,
  kClose,
  kUnverified,
  kSkipped,
  kMismatch,
  kFault,
  kBuildFailed,
  kTimeout,
  kCrashed
};
inline constexpr std::array kStatusNames{"exact", "close",        "unverified", "skipped", "mismatch",
                                         "fault", "build_failed", "timeout",    "crashed"};
inline const char* name_of(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }
inline bool is_pass(Status status) { return status <= Status::kClose; }
inline bool is_failure(Status status) { return status >= Status::kMismatch; }

struct Verdict {
  Status status = Status::kExact;
  std::string reason;
  std::string log;  // a build log, or a driver's diagnosis
  bool disagrees_with_itself = false;
  std::vector<RangeComparison> differences;
  std::vector<std::string> ignored;      // ranges that a rule kept from being judged
  std::vector<std::string> allowed_for;  // the operations whose errors account for a pass
  bool has_moved_inputs = false;         // to measure its rounding, since it takes no probes

  bool passed() const { return is_pass(status); }
};

// An argument, just after a launch.
struct ChainPoint {
  uint64_t launch = 0;
  std::string kernel;
  std::string argument;
  std::string state;  // its hash in a trace, or else how it differs
};

// What the verdict on a chain rests on.
struct ChainFacts {
  uint64_t transfers = 0;
  uint64_t waits = 0;
  uint64_t read_backs = 0;  // that were checked, like `finals`
  uint64_t wrong_read_backs = 0;
  uint64_t finals = 0;
  uint64_t wrong_finals = 0;
  uint64_t inferred_bytes = 0;
  std::optional<ChainPoint> first_difference;
};

enum class Cause : uint8_t {
  kUnknown,
  kNondeterministic,
  kRace,
  kBadAccess,
  kUninitialized,
  kWorkGroupSize,
  kApproximateMath,
  kAddresses,
  kOptimizer,
  kDivergence,
  kOverflow
};
inline constexpr std::array kCauseNames{
    "unknown",          "nondeterministic", "race",      "bad_access", "uninitialized", "work_group_size",
    "approximate_math", "addresses",        "optimizer", "divergence", "overflow"};
inline const char* name_of(Cause cause) { return kCauseNames.at(static_cast<size_t>(cause)); }

// Why a launch or a chain fails.
struct Explanation {
  Cause cause = Cause::kUnknown;
  std::string evidence;  // the experiment that showed it, or what was ruled out
  std::string next_step;
  std::optional<uint64_t> culprit;  // the launch of a chain that fails alone
  std::optional<Parting> parting;
  std::optional<SourceLine> hidden_by;  // the statement whose probes make the failure go away
};

}  // namespace clc::results
