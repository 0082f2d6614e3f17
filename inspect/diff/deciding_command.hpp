#pragma once

#include "inspect/diff/builds.hpp"
#include "launch/rules.hpp"

namespace clc::inspect {

// Pairs of launches of one kernel, in one pair of processes.
struct PairsInDoubt {
  format::LaunchRef a;  // the first
  format::LaunchRef b;
  uint64_t last_of_a = 0;
  uint64_t last_of_b = 0;
  const BuildChange* change = nullptr;  // of the kernel's build
};

// The shell command that runs A's launches as B ran them, on B's device, and so measures their rounding.
std::string deciding_command(const Capture& a, const Capture& b, const std::vector<PairsInDoubt>& doubts,
                             const Rules& rules);

// The one that makes a snapshot of each launch of the captures' chains, and compares those.
std::string chain_deciding_command(const Capture& a, const Capture& b, const Rules& rules);

}  // namespace clc::inspect
