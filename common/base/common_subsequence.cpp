#include "common/base/common_subsequence.hpp"

#include <algorithm>

namespace clc {
namespace {

using Items = std::span<const uint64_t>;

// The paths of Myers' "An O(ND) Difference Algorithm", from one corner of the edit graph.
class Frontier {
 public:
  Frontier(Items a, Items b, bool is_backwards)
      : a_(a), b_(b), is_backwards_(is_backwards), reach_(a.size() + b.size() + 3, -1) {}

  // How many items of A the furthest path on a diagonal has passed, which is that many more than of B; or -1.
  int64_t reach(int64_t diagonal) const {
    return diagonal >= -std::ssize(b_) && diagonal <= std::ssize(a_) ? reach_[index_of(diagonal)] : -1;
  }

  // By one more edit, or for the first, by none.
  void advance(int64_t diagonal, bool is_first) {
    const int64_t left = reach(diagonal - 1);
    const int64_t above = reach(diagonal + 1);
    int64_t x = is_first ? 0 : reach(diagonal);
    if (left >= 0 && left < std::ssize(a_)) x = std::max(x, left + 1);
    if (above >= 0 && above - diagonal <= std::ssize(b_)) x = std::max(x, above);
    if (x < 0) return;
    while (x < std::ssize(a_) && x - diagonal < std::ssize(b_) && item(a_, x) == item(b_, x - diagonal)) ++x;
    reach_[index_of(diagonal)] = x;
  }

 private:
  size_t index_of(int64_t diagonal) const { return diagonal + std::ssize(b_); }
  uint64_t item(Items items, size_t index) const {
    return items[is_backwards_ ? items.size() - 1 - index : index];
  }

  Items a_;
  Items b_;
  bool is_backwards_;
  std::vector<int64_t> reach_;
};

// A point halfway along a shortest path: where those from both corners meet.
IndexPair halfway(Items a, Items b) {
  Frontier forwards(a, b, false);
  Frontier backwards(a, b, true);
  const int64_t last_diagonal = std::ssize(a) - std::ssize(b);
  for (int64_t edits = 0;; ++edits) {
    for (Frontier* moving : {&forwards, &backwards}) {
      for (int64_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
        moving->advance(diagonal, edits == 0);
        const int64_t from_start = moving == &forwards ? diagonal : last_diagonal - diagonal;
        const int64_t x = forwards.reach(from_start);
        const int64_t from_end = backwards.reach(last_diagonal - from_start);
        if (x >= 0 && from_end >= 0 && x + from_end >= std::ssize(a)) return IndexPair(x, x - from_start);
      }
    }
  }
}

void add_common(Items a, Items b, IndexPair first, std::vector<IndexPair>& pairs) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); a = a.subspan(1), b = b.subspan(1))
    pairs.emplace_back(first.first++, first.second++);
  uint32_t trailing = 0;
  for (; !a.empty() && !b.empty() && a.back() == b.back();
       a = a.first(a.size() - 1), b = b.first(b.size() - 1))
    ++trailing;
  if (!a.empty() && !b.empty()) {
    const auto [x, y] = halfway(a, b);
    add_common(a.first(x), b.first(y), first, pairs);
    add_common(a.subspan(x), b.subspan(y), {first.first + x, first.second + y}, pairs);
  }
  for (uint32_t i = 0; i < trailing; ++i)
    pairs.emplace_back(first.first + a.size() + i, first.second + b.size() + i);
}

}  // namespace

std::vector<IndexPair> common_subsequence(Items a, Items b) {
  std::vector<IndexPair> pairs;
  add_common(a, b, {}, pairs);
  return pairs;
}

}  // namespace clc
