#include "replay/worker/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "common/values/scalar_walk.hpp"

namespace clc::replay {
namespace {

constexpr uint64_t kUsualRuns = 8;
// Among many numbers, a few are nudged so that they cancel in every run. While no more than those are left,
// it pays to go on.
constexpr uint64_t kMostRuns = 32;
constexpr double kFewLeft = 0.05;
// Fixed point moves by less than this share of its norm, and a hash or an index by far more.
constexpr double kSlightMovement = 1e-3;

// How one range's doubtful numbers move from run to run.
class Movement {
 public:
  explicit Movement(JudgedRange& judged)
      : judged_(judged), extremes_(judged.doubts.size(), {INFINITY, -INFINITY}) {}

  void observe() {
    const MemoryRange& range = judged_.range;
    const uint64_t step = piece_size(judged_.standard.type->size);
    std::vector<std::byte> piece;
    uint64_t start = 0;
    for (size_t i = 0; i < extremes_.size(); ++i) {
      Doubt& doubt = judged_.doubts[i];
      if (doubt.offset >= start + piece.size()) {
        start = doubt.offset / step * step;
        piece = judged_.read(start, std::min(step, range.size() - start));
      }
      const double moved = difference_of(doubt.scalar, doubt.expected.data(), &piece[doubt.offset - start]);
      if (!std::isfinite(moved)) continue;
      auto& [low, high] = extremes_[i];
      low = std::min(low, moved);
      high = std::max(high, moved);
      doubt.spread = high - low;
    }
    if (!judged_.is_fixed_point && std::ranges::any_of(judged_.doubts, is_wide_integer, &Doubt::scalar))
      look_for_fixed_point();
  }

  size_t unexplained() const {
    return std::ranges::count_if(
        judged_.doubts, [&](const Doubt& doubt) { return !doubt.is_rounding(judged_.is_fixed_point); });
  }

 private:
  // In the whole range, since the doubtful numbers themselves need not move.
  void look_for_fixed_point() {
    std::vector<std::byte> latest = judged_.read(0, judged_.range.size());
    if (!previous_.empty()) {
      bool has_moved = false;
      for_each_unequal_scalar(*judged_.standard.type, previous_, latest, [&](Scalar scalar, uint64_t at) {
        // In a key that packs a float above an index, the low half stays.
        has_moved |= is_wide_integer(scalar) && load<uint32_t>(&previous_[at]) != load<uint32_t>(&latest[at]);
      });
      judged_.is_fixed_point =
          has_moved && compare(judged_.standard, previous_, latest).relative_l2 < kSlightMovement;
    }
    previous_ = std::move(latest);
  }

  JudgedRange& judged_;
  std::vector<std::pair<double, double>> extremes_;  // of each doubt, counted from its expected value
  std::vector<std::byte> previous_;
};

}  // namespace

void measure_rounding(std::span<JudgedRange> ranges, const NudgedRun& run_nudged) {
  std::vector<Movement> movements(ranges.begin(), ranges.end());
  uint64_t differing = 0;
  for (const JudgedRange& judged : ranges) differing += judged.comparison.differing;
  const bool is_lost = std::ranges::any_of(
      ranges, [](const JudgedRange& judged) { return judged.comparison.mismatching > 0; });
  for (uint64_t run = 1; run <= kMostRuns; ++run) {
    run_nudged(run << 32, [&](size_t index) { movements.at(index).observe(); });
    size_t left = 0;
    for (const Movement& movement : movements) left += movement.unexplained();
    // A spread only grows, so more runs could change nothing.
    if (left == 0) return;
    if (run >= kUsualRuns && (is_lost || left > std::max(1.0, kFewLeft * differing))) return;
  }
}

}  // namespace clc::replay
