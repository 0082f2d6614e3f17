#include "replay/bench/speed.hpp"

#include <algorithm>
#include <cmath>

namespace clc::replay {
namespace {

// Two builds of one source differ by this much, through where their code and data happen to lie.
constexpr double kInterleavedFloor = 1.02;
// Between processes, so do clock speed and the placement of pages.
constexpr double kBetweenRunsFloor = 1.05;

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
  return {estimate_median(sorted), sorted[sorted.size() / 50], series.processor_ns};
}

Ratio ratio_between_runs(const Pace& before, const Pace& now, bool crowded) {
  double ratio = now.quiet_ns / before.quiet_ns;
  // On a busy CPU even the best sample depends on how many cores were free, and processor time does not.
  if (before.processor_ns > 0 && now.processor_ns > 0) {
    const double work = now.processor_ns / before.processor_ns;
    ratio = crowded ? work : std::max(ratio, std::min(work, now.time.median / before.time.median));
  }
  // A run that only had the machine to itself looks faster, so a gain must show in the medians too.
  return widened(ratio, ratio, std::max(ratio, now.time.high / before.time.low), kBetweenRunsFloor,
                 std::min(before.time.samples, now.time.samples));
}

}  // namespace clc::replay
