#pragma once

#include <cstdint>
#include <vector>

namespace clc {

struct Interval {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t length() const { return end - begin; }
};

// The time that some intervals cover, each moment counted once.
class Coverage {
 public:
  Coverage() = default;
  explicit Coverage(std::vector<Interval> intervals);

  // Disjoint, and in order.
  const std::vector<Interval>& intervals() const { return intervals_; }
  uint64_t length() const;
  uint64_t overlap(Interval other) const;

 private:
  std::vector<Interval> intervals_;
};

}  // namespace clc
