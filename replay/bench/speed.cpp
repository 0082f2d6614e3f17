#include "replay/bench/speed.hpp"

#include <algorithm>
#include <cmath>

namespace clc::replay {
namespace {

// Two builds of one source differ by this much, through where their code and data happen to lie.
constexpr double kInterleavedFloor = 1.02;
// Between processes, so do clock speed and the placement of pages.
constexpr double kBetweenRunsFloor = 1.05;

// What is this far past a limit is past it by more than those floors.
constexpr double kMargin = 1.05;

bool is_crowded(const Pace& pace) {
  constexpr double kMostLoad = 0.1;
  return pace.conditions.load > kMostLoad;
}

double limit_of(double percent) { return std::max(1 + percent / 100, kBetweenRunsFloor); }

Ratio widened(double value, double low, double high, double floor, size_t samples) {
  if (samples < kFewestSamples) floor = 1.5;
  return {value, low / floor, high * floor};
}

}  // namespace

Ratio interleaved_ratio(const Series& original, const Series& changed) {
  const MedianEstimate ratio = paired_ratio(original, changed);
  return widened(ratio.median, ratio.low, ratio.high, kInterleavedFloor, ratio.samples);
}

Ratio least_difference(const Ratio& one, const Ratio& other) {
  const Ratio& nearer = std::abs(std::log(one.value)) < std::abs(std::log(other.value)) ? one : other;
  if (one.speed() == other.speed()) return nearer;
  return {nearer.value, std::min(one.low, other.low), std::max(one.high, other.high)};
}

Pace pace_of(const Series& series) {
  std::vector<double> sorted = series.samples_ns;
  std::ranges::sort(sorted);
  return {estimate_median(sorted), sorted[sorted.size() / 50], series.processor_ns, series.conditions};
}

Ratio ratio_between_runs(const Pace& before, const Pace& now) {
  double ratio = now.quiet_ns / before.quiet_ns;
  // On a busy CPU even the best sample depends on how many cores were free, and processor time does not.
  if (before.processor_ns > 0 && now.processor_ns > 0) {
    const double work = now.processor_ns / before.processor_ns;
    ratio = is_crowded(now) ? work : std::max(ratio, std::min(work, now.time.median / before.time.median));
  }
  // A run that only had the machine to itself looks faster, so a gain must show in the medians too.
  return widened(ratio, ratio, std::max(ratio, now.time.high / before.time.low), kBetweenRunsFloor,
                 std::min(before.time.samples, now.time.samples));
}

std::optional<double> doubt_of_interleaved(const Ratio& ratio, double percent) {
  const bool is_open = !ratio.is_slower_by(percent) && ratio.high > kMargin * limit_of(percent);
  return is_open ? std::optional(ratio.high) : std::nullopt;
}

std::optional<double> doubt_between_runs(const Pace& before, const Pace& now, bool on_host_clock,
                                         double percent) {
  const Ratio ratio = ratio_between_runs(before, now);
  const double then_ns = before.conditions.yardstick_ns;
  const double drift =
      then_ns > 0 && now.conditions.yardstick_ns > 0 ? now.conditions.yardstick_ns / then_ns : 1;
  if (ratio.is_slower_by(percent)) {
    const bool has_only_wall_time = on_host_clock && now.processor_ns == 0;
    const bool is_open = (has_only_wall_time && is_crowded(now)) ||
                         ratio.value / drift <= std::min(ratio.value / kMargin, limit_of(percent));
    return is_open ? std::optional(ratio.value) : std::nullopt;
  }
  // Processor time does not show a kernel that uses fewer cores, and a slow baseline hides a slow kernel.
  double worst = std::max(ratio.value, now.quiet_ns / before.quiet_ns);
  if (is_crowded(before) && before.processor_ns > 0)
    worst = std::max(worst, now.processor_ns / before.processor_ns);
  worst /= std::min(drift, 1.0);
  return worst > kMargin * limit_of(percent) ? std::optional(worst) : std::nullopt;
}

}  // namespace clc::replay
