#include "replay/tune/search.hpp"

#include <cmath>

namespace clc::replay {
namespace {

constexpr double kMostListed = 4096;
// So few are tried in the user's order.
constexpr size_t kFewestGuided = 24;
// The first ones are taken at random, and then one in so many.
constexpr size_t kRandomAtFirst = 12;
constexpr size_t kRandomEvery = 6;
constexpr size_t kMostFastest = 8;

}  // namespace

Search::Search(const Configurations& all) : all_(all) {
  std::vector<Point> points{{}};
  for (const uint32_t extent : all.count() <= kMostListed ? all.extents() : std::vector<uint32_t>()) {
    for (const Point& start : std::exchange(points, {})) {
      for (uint32_t choice = 0; choice < extent; ++choice) points.emplace_back(start).push_back(choice);
    }
  }
  look_at(all.count() <= kMostListed ? points : std::vector<Point>(1, all.nearest_to_captured()));
  // Sizes alone take no build, so all are soon tried.
  is_guided_ = !knows_all() || (open_.size() > kFewestGuided && all.extents().size() > 1);
}

void Search::look_at(std::vector<Point> points) {
  std::erase_if(points, [&](const Point& each) { return !known_.insert(each).second; });
  std::vector<Configured> variants = all_.at(points);
  for (size_t index = 0; index < points.size(); ++index) {
    auto& [variant, is_ruled_out] = variants[index];
    variant ? void(open_.emplace(points[index], std::move(*variant)))
            : void(++(is_ruled_out ? excluded_ : invalid_));
  }
}

// Conditions tie macros together, so a neighbour may differ in several.
void Search::look_further(size_t count) {
  const std::vector<uint32_t>& extents = all_.extents();
  std::vector<Point> points;
  while (points.size() < count) {
    const bool is_near = timed_.size() >= kRandomAtFirst && points.size() % 4 != 0;
    Point& point = points.emplace_back(
        is_near ? std::next(timed_.begin(), random_() % (kMostFastest / 2))->second : extents);
    for (size_t axis = 0; axis < point.size(); ++axis) {
      if (!is_near || random_() % point.size() < 3) point[axis] = random_() % extents[axis];
    }
  }
  look_at(std::move(points));
}

std::vector<std::vector<double>> Search::promise() const {
  const size_t fastest = std::clamp<size_t>(timed_.size() / 5, 1, kMostFastest);
  std::vector<std::vector<double>> scores;
  for (const uint32_t extent : all_.extents()) {
    std::vector<std::array<double, 2>> times(extent, {1, 1});
    size_t rank = 0;
    for (const auto& [ns, point] : timed_)
      times[point[scores.size()]][rank++ < fastest && std::isfinite(ns) ? 0 : 1] += 1;
    std::vector<double>& own = scores.emplace_back();
    for (const auto& [fast, slow] : times) own.push_back(std::log(fast) - std::log(slow) / 2);
  }
  return scores;
}

std::optional<Variant> Search::next() {
  constexpr size_t kLookedAtInTurn = 200;
  constexpr size_t kLookedAtInNeed = 4000;
  constexpr int kAttempts = 10;
  if (!knows_all()) look_further(kLookedAtInTurn);
  for (int attempt = 0; open_.empty() && !knows_all() && attempt < kAttempts; ++attempt)
    look_further(kLookedAtInNeed);
  if (open_.empty()) return std::nullopt;

  auto chosen = open_.begin();
  if (is_guided_ && open_.contains(all_.nearest_to_captured())) {
    chosen = open_.find(all_.nearest_to_captured());
  } else if (is_guided_ && (timed_.size() < kRandomAtFirst || timed_.size() % kRandomEvery == 0)) {
    std::advance(chosen, random_() % open_.size());
  } else if (is_guided_) {
    const std::vector<std::vector<double>> scores = promise();
    const Point& best = timed_.begin()->second;
    std::extreme_value_distribution<double> luck(0, 0.3);
    double highest = -INFINITY;
    for (auto each = open_.begin(); each != open_.end(); ++each) {
      double score = luck(random_);
      for (size_t axis = 0; axis < best.size(); ++axis)
        score += scores[axis][each->first[axis]] + (each->first[axis] == best[axis] ? 0.3 : 0);
      if (score > highest) std::tie(highest, chosen) = std::pair(score, each);
    }
  }
  last_ = chosen->first;
  return std::move(open_.extract(chosen).mapped());
}

void Search::tell(double ns) { timed_.emplace(ns, last_); }

}  // namespace clc::replay
