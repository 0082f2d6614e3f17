#pragma once

#include <array>
#include <map>

#include "results/finding.hpp"

// What the lines of a kernel cost.
namespace clc::results {

struct Costs {
  void add(const Costs& other, double part = 1) {
    for (const auto member : {&Costs::operations, &Costs::flops, &Costs::global_bytes, &Costs::local_bytes})
      this->*member +=
          part == 1 ? other.*member : static_cast<uint64_t>(part * static_cast<double>(other.*member));
    share += part * other.share;
  }

  uint64_t operations = 0;  // on numbers, lane by lane
  uint64_t flops = 0;
  uint64_t global_bytes = 0;
  uint64_t local_bytes = 0;
  double share = 0;  // of the time; an estimate
};

struct LineCost : Costs {
  SourceLine place;
  std::string indent;
  std::optional<uint64_t> runs;               // none for a line without code
  std::map<std::string, uint64_t> functions;  // the calls of costly built-in ones, and divisions
  std::vector<std::string> advice;            // kinds of finding
};

// With the loops and calls within it.
struct LoopCost : Costs {
  SourceLine place;
  uint64_t entries = 0;
  uint64_t rounds = 0;
};

enum class Limit : uint8_t { kMemory, kArithmetic, kBarriers, kAtomics, kWorkItems, kLaunch };
inline constexpr std::array kLimitNames{"memory",  "arithmetic", "barriers",
                                        "atomics", "work_items", "launch"};

// One version of a kernel, over a launch or over all of its launches in a chain.
struct KernelCosts : Costs {
  std::string version;  // "captured", or with an edit "original" and "changed"
  uint64_t launches = 1;
  double time_ns = 0;
  Limit limit = Limit::kMemory;
  std::string conclusion;
  double headroom = 1;  // how many times as fast the device's peaks would have it
  double peak_flops_per_second = 0;
  double peak_bytes_per_second = 0;
  uint64_t warp_width = 0;
  bool is_width_told = false;   // by the device
  std::vector<LineCost> lines;  // all of its functions, in the order of the source
  std::vector<LoopCost> loops;
};

}  // namespace clc::results
