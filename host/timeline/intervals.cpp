#include "host/timeline/intervals.hpp"

#include <algorithm>

namespace clc {

Coverage::Coverage(std::vector<Interval> intervals) : intervals_(std::move(intervals)) {
  // A merge sort, because these come as a few long runs that are in order already.
  std::ranges::stable_sort(intervals_, {}, &Interval::begin);
  size_t kept = 0;
  for (const Interval next : intervals_) {
    if (next.end <= next.begin) continue;
    if (kept > 0 && next.begin <= intervals_[kept - 1].end) {
      intervals_[kept - 1].end = std::max(intervals_[kept - 1].end, next.end);
    } else {
      intervals_[kept++] = next;
    }
  }
  intervals_.resize(kept);
}

uint64_t Coverage::length() const {
  uint64_t total = 0;
  for (const Interval& interval : intervals_) total += interval.length();
  return total;
}

uint64_t Coverage::overlap(Interval other) const {
  uint64_t total = 0;
  auto next = std::ranges::upper_bound(intervals_, other.begin, {}, &Interval::end);
  for (; next != intervals_.end() && next->begin < other.end; ++next) {
    total += std::min(next->end, other.end) - std::max(next->begin, other.begin);
  }
  return total;
}

}  // namespace clc
