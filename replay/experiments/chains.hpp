#pragma once

#include "launch/chain/span.hpp"
#include "replay/experiments/replayer.hpp"

namespace clc::replay {

// The sequences that the flags select from a capture.
struct ChainPlan {
  // Throws Error if there is none, or if --launches names a launch that is in none.
  ChainPlan(const format::Capture& capture, const Settings& settings, Listener& listener);

  std::vector<ChainSpan> spans;
  std::set<KernelId> changed_kernels;
  std::vector<Gap> gaps;
  std::vector<std::string> losses;  // of final memory
  uint64_t launches = 0;
  uint64_t snapshots = 0;
};

bool has_recorded_chains(const format::Capture& capture);

struct ChainResult {
  ChainSpan span;
  const Target* target = nullptr;
  Outcome outcome;
  std::optional<Measurement> measurement;  // of the original, and then of the edit if there is one
};

// Verifies the span on the replayer's device, finds where a difference begins, and times it.
ChainResult replay_chain(Replayer& replayer, const ChainPlan& plan, const ChainSpan& span);

}  // namespace clc::replay
