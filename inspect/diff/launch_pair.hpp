#pragma once

#include <set>

#include "inspect/diff/memory_pair.hpp"

namespace clc::inspect {

// Compares launches of two processes, which are to be given in order.
class PairComparer {
 public:
  PairComparer(const Side& a, const Side& b, const Rules& rules)
      : a_(a), b_(b), rules_(rules), memory_(a, b, rules) {}

  PairResult compare_launches(const Launch& a, const Launch& b);

 private:
  void find_types();
  void compare_arguments();
  void compare_argument(size_t index);
  void drop_unused_values();

  const Side& a_;
  const Side& b_;
  const Rules& rules_;
  MemoryComparer memory_;
  bool diverged_ = false;
  // By kernel and index: untyped values that were seen to differ with no effect, as their padding does.
  std::set<std::pair<std::string, size_t>> unused_values_;

  const Launch* a_launch_ = nullptr;
  const Launch* b_launch_ = nullptr;
  std::vector<TypedArgument> a_typed_;  // only once they are needed, since types take the front end
  std::vector<TypedArgument> b_typed_;
  PairResult result_;
};

}  // namespace clc::inspect
