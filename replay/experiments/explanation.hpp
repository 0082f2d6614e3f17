#pragma once

#include <cstdint>
#include <string>

namespace clc::replay {

enum class Cause : uint8_t {
  kUnknown,
  kNondeterministic,
  kRace,
  kBadAccess,
  kUninitialized,
  kWorkGroupSize,
  kApproximateMath,
  kAddresses,
  kOptimizer
};

// Why a launch fails.
struct Explanation {
  Cause cause = Cause::kUnknown;
  std::string evidence;  // the experiment that showed it, or what was ruled out
  std::string next_step;
};

}  // namespace clc::replay
