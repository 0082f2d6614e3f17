#include "inspect/diff/align.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace clc::inspect {
namespace {

constexpr size_t kLoosest = std::tuple_size_v<AlignmentKeys> - 1;
constexpr uint32_t kExactLimit = 128;        // the exact method is quadratic
constexpr uint32_t kLastResortLimit = 1024;  // for it, where no anchor is left
constexpr uint32_t kAnchorLength = 8;        // a shorter run matches by chance in a loop of a few kernels

// Items [a, a_end) and [b, b_end), none of them paired yet.
struct Stretch {
  uint32_t a = 0;
  uint32_t a_end = 0;
  uint32_t b = 0;
  uint32_t b_end = 0;

  uint32_t a_size() const { return a_end - a; }
  uint32_t b_size() const { return b_end - b; }
  bool is_one_sided() const { return a == a_end || b == b_end; }
  bool is_short() const { return std::max(a_size(), b_size()) <= kExactLimit; }
};

class Aligner {
 public:
  Aligner(const std::vector<AlignmentKeys>& a, const std::vector<AlignmentKeys>& b) : a_(a), b_(b) {}

  std::vector<IndexPair> run() {
    pair_up({0, static_cast<uint32_t>(a_.size()), 0, static_cast<uint32_t>(b_.size())}, 0);
    return std::move(pairs_);
  }

 private:
  bool agree(uint32_t a, uint32_t b, size_t level) const {
    return a_[a][level] == b_[b][level] && a_[a][kLoosest] == b_[b][kLoosest];
  }

  size_t distance(uint32_t a, uint32_t b) const {
    size_t level = 0;
    while (level <= kLoosest && !agree(a, b, level)) ++level;
    return level;
  }

  // The cost of pairing the items as they stand; none unless the names allow it.
  std::optional<uint64_t> cost_in_step(const Stretch& stretch) const {
    if (stretch.a_size() != stretch.b_size()) return std::nullopt;
    uint64_t cost = 0;
    for (uint32_t i = 0; i < stretch.a_size(); ++i) {
      if (!agree(stretch.a + i, stretch.b + i, kLoosest)) return std::nullopt;
      cost += distance(stretch.a + i, stretch.b + i);
    }
    return cost;
  }

  uint64_t cost_of_pairs(const Stretch& stretch, size_t first_pair) const {
    const uint64_t unpaired =
        uint64_t{stretch.a_size()} + stretch.b_size() - 2 * (pairs_.size() - first_pair);
    uint64_t cost = unpaired * (kLoosest + 1);
    for (size_t i = first_pair; i < pairs_.size(); ++i) cost += distance(pairs_[i].first, pairs_[i].second);
    return cost;
  }

  // Keeps the items in step unless shifting them explains more: a changed value may equal its neighbour's.
  void pair_up(const Stretch& stretch, size_t level) {
    if (stretch.is_one_sided() || level > kLoosest) return;
    const size_t first_pair = pairs_.size();
    const std::optional<uint64_t> in_step = cost_in_step(stretch);
    if (!in_step || *in_step > 2 * (kLoosest + 1)) {
      pair_ends_and_middle(stretch, level);
      if (!in_step || cost_of_pairs(stretch, first_pair) < *in_step) return;
      pairs_.resize(first_pair);
    }
    for (uint32_t i = 0; i < stretch.a_size(); ++i) pairs_.emplace_back(stretch.a + i, stretch.b + i);
  }

  void pair_leading(Stretch& rest, size_t level) {
    while (!rest.is_one_sided() && agree(rest.a, rest.b, level)) pairs_.emplace_back(rest.a++, rest.b++);
  }

  void pair_ends_and_middle(Stretch rest, size_t level) {
    pair_leading(rest, level);
    uint32_t trailing = 0;
    for (; !rest.is_one_sided() && agree(rest.a_end - 1, rest.b_end - 1, level); ++trailing) {
      --rest.a_end;
      --rest.b_end;
    }
    while (!rest.is_short()) {
      const std::optional<IndexPair> anchor = nearest_anchor(rest, level);
      if (!anchor) break;
      pair_between_anchors({rest.a, anchor->first, rest.b, anchor->second}, level);
      std::tie(rest.a, rest.b) = *anchor;
      pair_leading(rest, level);
    }
    pair_between_anchors(rest, level);
    for (uint32_t i = 0; i < trailing; ++i) pairs_.emplace_back(rest.a_end + i, rest.b_end + i);
  }

  void pair_between_anchors(const Stretch& gap, size_t level) {
    if (gap.is_one_sided()) return;
    if (gap.is_short()) return pair_exactly(gap, level);
    if (pair_as_subsequence(gap, level)) return;
    if (level < kLoosest) return pair_up(gap, level + 1);
    if (std::max(gap.a_size(), gap.b_size()) <= kLastResortLimit) return pair_exactly(gap, level);
    const uint32_t a_middle = gap.a + gap.a_size() / 2;
    const uint32_t b_middle = gap.b + gap.b_size() / 2;
    pair_between_anchors({gap.a, a_middle, gap.b, b_middle}, level);
    pair_between_anchors({a_middle, gap.a_end, b_middle, gap.b_end}, level);
  }

  // Where one side only has more, and so often that no run of them is shared.
  bool pair_as_subsequence(Stretch rest, size_t level) {
    const size_t first_pair = pairs_.size();
    const size_t wanted = std::min(rest.a_size(), rest.b_size());
    uint32_t& in_longer = rest.a_size() > rest.b_size() ? rest.a : rest.b;
    for (pair_leading(rest, level); !rest.is_one_sided(); pair_leading(rest, level)) ++in_longer;
    if (pairs_.size() - first_pair == wanted) return true;
    pairs_.resize(first_pair);
    return false;
  }

  static uint64_t key_of(const AlignmentKeys& keys, size_t level) {
    return uint64_t{keys[level]} << 32 | keys[kLoosest];
  }

  // By a longest common subsequence.
  void pair_exactly(Stretch rest, size_t level) {
    std::vector<uint64_t> a_keys;
    std::vector<uint64_t> b_keys;
    for (uint32_t a = rest.a; a < rest.a_end; ++a) a_keys.push_back(key_of(a_[a], level));
    for (uint32_t b = rest.b; b < rest.b_end; ++b) b_keys.push_back(key_of(b_[b], level));
    if (std::ranges::find_first_of(a_keys, b_keys) == a_keys.end()) return pair_up(rest, level + 1);
    const IndexPair first{rest.a, rest.b};
    for (const auto& [in_a, in_b] : common_subsequence(a_keys, b_keys)) {
      const IndexPair next{first.first + in_a, first.second + in_b};
      pair_up({rest.a, next.first, rest.b, next.second}, level + 1);
      pairs_.push_back(next);
      rest.a = next.first + 1;
      rest.b = next.second + 1;
    }
    pair_up(rest, level + 1);
  }

  static uint64_t run_hash(const std::vector<AlignmentKeys>& items, uint32_t first, size_t level) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < kAnchorLength; ++i) {
      hash = std::rotl(hash ^ key_of(items[first + i], level), 29) * 0x9e3779b97f4a7c15;
    }
    return hash;
  }

  // Where the nearest run that both share begins. The search costs only as much as it skips.
  std::optional<IndexPair> nearest_anchor(const Stretch& rest, size_t level) const {
    std::unordered_map<uint64_t, uint32_t> a_runs;
    std::unordered_map<uint64_t, uint32_t> b_runs;
    for (uint32_t step = 0; step + kAnchorLength <= std::max(rest.a_size(), rest.b_size()); ++step) {
      const uint32_t a = rest.a + step;
      const uint32_t b = rest.b + step;
      if (a + kAnchorLength <= rest.a_end) {
        const uint64_t hash = run_hash(a_, a, level);
        const auto met = b_runs.find(hash);
        if (met != b_runs.end() && agree(a, met->second, level)) return IndexPair{a, met->second};
        a_runs.emplace(hash, a);
      }
      if (b + kAnchorLength <= rest.b_end) {
        const uint64_t hash = run_hash(b_, b, level);
        const auto met = a_runs.find(hash);
        if (met != a_runs.end() && agree(met->second, b, level)) return IndexPair{met->second, b};
        b_runs.emplace(hash, b);
      }
    }
    return std::nullopt;
  }

  const std::vector<AlignmentKeys>& a_;
  const std::vector<AlignmentKeys>& b_;
  std::vector<IndexPair> pairs_;
};

// The items of kernels that the other side has too, and their indices. The rest would only break up the runs.
std::pair<std::vector<AlignmentKeys>, std::vector<uint32_t>> with_counterparts(
    const std::vector<AlignmentKeys>& items, const std::vector<AlignmentKeys>& others) {
  std::unordered_set<uint32_t> names;
  for (const AlignmentKeys& keys : others) names.insert(keys[kLoosest]);
  std::pair<std::vector<AlignmentKeys>, std::vector<uint32_t>> kept;
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (!names.contains(items[i][kLoosest])) continue;
    kept.first.push_back(items[i]);
    kept.second.push_back(i);
  }
  return kept;
}

}  // namespace

std::vector<IndexPair> align(const std::vector<AlignmentKeys>& a, const std::vector<AlignmentKeys>& b) {
  const auto [a_keys, a_places] = with_counterparts(a, b);
  const auto [b_keys, b_places] = with_counterparts(b, a);
  std::vector<IndexPair> pairs = Aligner(a_keys, b_keys).run();
  for (auto& [i, j] : pairs) std::tie(i, j) = std::pair(a_places[i], b_places[j]);
  return pairs;
}

}  // namespace clc::inspect
