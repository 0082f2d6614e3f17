#include "common/base/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace clc {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

// How many samples can go from each end while the rest still holds the median with 95% confidence.
size_t trimmed_from_each_end(size_t count) {
  const auto n = static_cast<double>(count);
  if (count > 1000) return static_cast<size_t>((n - 1.96 * std::sqrt(n) - 1) / 2);
  double term = std::pow(0.5, n);
  double tail = term;
  for (size_t trimmed = 0;; ++trimmed) {
    term *= (n - static_cast<double>(trimmed)) / static_cast<double>(trimmed + 1);
    tail += term;
    if (tail > 0.025) return trimmed;
  }
}

}  // namespace

MedianEstimate estimate_median(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  const size_t trimmed = trimmed_from_each_end(samples.size());
  const double median = quantile(samples, 0.5);
  return {.median = median,
          .low = samples[trimmed],
          .high = samples[samples.size() - 1 - trimmed],
          .minimum = samples.front(),
          .maximum = samples.back(),
          .noise = median > 0 ? (quantile(samples, 0.75) - quantile(samples, 0.25)) / median : 0,
          .samples = samples.size()};
}

}  // namespace clc
