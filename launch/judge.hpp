#pragma once

#include "launch/rules.hpp"

namespace clc {

// Two versions of one range.
struct RangePair {
  HashedBytes expected;
  HashedBytes actual;
  PieceEditor edit;
};

// What the judge made of one range.
struct RangeComparison {
  std::string name;
  Comparison comparison;
  std::string why_untyped;
  std::optional<Rule> rule;  // under which a mismatch would pass
};

// In any byte.
bool differs(const RangePair& pair);

// The one judge of memory. Whatever it leaves undecided, it adds to `doubts`.
Comparison judge(const Standard& standard, const RangePair& pair, std::vector<Doubt>* doubts = nullptr);

// Whether they hold the same elements, in whatever order.
bool is_reordered(const Standard& standard, const RangePair& pair);

// Likewise, but for what may be rounding. It takes long.
bool is_nearly_reordered(const Standard& standard, const RangePair& pair);

// The narrowest rule under which the range would pass, if its difference is of a harmless kind: another
// order, a type that was not declared, or a small error.
std::optional<Rule> settling_rule(const std::string& kernel, const MemoryRange& range,
                                  const Standard& standard, const RangePair& pair, const Comparison& found);

// Adds it, or widens the rule that is there for the same argument.
void merge_rule(std::vector<Rule>& rules, const Rule& rule);

}  // namespace clc
