#include "common/base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace clc {
namespace {

// Sorts only as far as the ranks that are asked for need it.
class OrderStatistics {
 public:
  explicit OrderStatistics(std::vector<double> samples) : samples_(std::move(samples)) {}

  double at(size_t rank) {
    const auto [own, is_new] = settled_.insert(rank);
    if (is_new) {
      const size_t begin = own == settled_.begin() ? 0 : *std::prev(own) + 1;
      const size_t end = std::next(own) == settled_.end() ? samples_.size() : *std::next(own);
      std::nth_element(samples_.data() + begin, samples_.data() + rank, samples_.data() + end);
    }
    return samples_[rank];
  }

  double quantile(double share) {
    const double place = share * static_cast<double>(samples_.size() - 1);
    return std::lerp(at(std::floor(place)), at(std::ceil(place)), place - std::floor(place));
  }

 private:
  std::vector<double> samples_;
  std::set<size_t> settled_;  // ranks whose sample is in its place
};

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
  const size_t count = samples.size();
  const size_t trimmed = trimmed_from_each_end(count);
  OrderStatistics order(std::move(samples));
  const double median = order.quantile(0.5);
  const double spread = order.quantile(0.75) - order.quantile(0.25);
  return {.median = median,
          .low = order.at(trimmed),
          .high = order.at(count - 1 - trimmed),
          .minimum = order.at(0),
          .maximum = order.at(count - 1),
          .noise = median > 0 ? spread / median : 0,
          .samples = count};
}

}  // namespace clc
