#pragma once

#include <array>

#include "results/finding.hpp"

// What single work-items compute.
namespace clc::results {

// One thing that a followed work-item does.
struct Step {
  enum class Kind : uint8_t { kAssign, kLoad, kStore, kBranch, kCall, kReturn, kBarrier, kLine, kRound };

  Kind kind = Kind::kLine;
  uint64_t launch = 0;
  SourceLine place;
  std::string function;  // empty in the kernel itself
  std::string variable;  // "sum", "tile[3][4]", or the function that it calls
  std::string array;     // that it loads from or stores to
  std::string type;      // of a scalar or a vector
  std::string text;      // its value
  uint32_t depth = 0;    // the loops and calls around it
  uint64_t round = 0;    // that begins, from 1
  uint64_t rounds = 0;   // of that loop
};
inline constexpr std::array kStepKindNames{"assign", "load",    "store", "branch", "call",
                                           "return", "barrier", "line",  "round"};

// Whether a round is left out, where no more than `most` of a loop are shown.
inline bool is_folded(uint64_t round, uint64_t rounds, uint64_t most) {
  const uint64_t first = std::min<uint64_t>(3, most - 1);
  return rounds > most && round > first && round + std::min<uint64_t>(2, most - first) <= rounds;
}

struct Followed {
  WorkSize work_item;
  std::vector<Step> steps;
  std::vector<std::string> remarks;
};

// The work-item that stored the first wrong element.
struct Author {
  uint64_t launch = 0;
  std::string element;
  WorkSize work_item;
  bool is_of_original = false;  // since with the change, none stores there
  std::string command;          // that follows it; empty if an edit has no file
};

// Where two versions of a launch first compute something else.
struct Parting {
  SourceLine place;
  bool is_certain = false;  // else it only shows there
  std::string variable;
  std::string value;
  std::string expected;
  std::string message;
  std::optional<SourceLine> upstream;  // has the small difference that led to it
  std::string upstream_message;
  std::vector<std::string> remarks;
};

}  // namespace clc::results
