#pragma once

#include "inspect/diff/heat_map.hpp"
#include "launch/judge.hpp"

namespace clc::inspect {

// One thing that differs between two launches.
struct Difference {
  enum class Cause : uint8_t { kArguments, kInputs, kOutputs, kState };

  Cause cause = Cause::kArguments;
  std::string what;  // the argument's name, where it is about one
  std::optional<size_t> argument;
  std::string a;  // the values; in memory, those of the first element that differs
  std::string b;
  std::optional<Comparison> comparison;
  std::optional<HeatMap> heat_map;
  std::string why_untyped;
  std::optional<Rule> rule;  // under which it would be none

  bool is_reordering() const { return rule && rule->unordered; }
  bool precedes_launch() const { return cause == Cause::kArguments || cause == Cause::kInputs; }
};

// The largest of several errors.
struct ErrorSize {
  double relative_l2 = 0;
  double absolute = 0;

  void add(const Comparison& found) {
    relative_l2 = std::max(relative_l2, found.relative_l2);
    absolute = std::max(absolute, found.max_absolute_error);
  }
};

struct PairResult {
  std::vector<Difference> differences;  // the earliest cause first
  std::vector<Difference> undecided;    // results that may differ by rounding alone, or by their order
  bool memory_compared = false;         // before and after
  bool inputs_only_close = false;       // unequal, but by no more than rounding
  bool outputs_only_close = false;
  bool has_unused_inputs = false;  // that differ, and change no result
  bool has_other_inputs = false;   // defined ones that differ
  bool is_all_ignored = false;     // by rules
  bool uninitialized_differs = false;
  bool poison_would_tell = false;  // undefined memory may hide a difference, or explain one
  uint64_t ignored = 0;            // by rules
  ErrorSize input_error;
  ErrorSize output_error;  // of what differs beyond doubt

  // Whether the launch added an error of its own, and did not just inherit or amplify one.
  bool adds_error() const;
};

}  // namespace clc::inspect
