#include "common/base/statistics.hpp"

#include <gtest/gtest.h>

namespace clc {
namespace {

// 1 to `count`, out of order: 7919 is a prime.
std::vector<double> scattered(size_t count) {
  std::vector<double> samples(count);
  for (size_t i = 0; i < count; ++i) samples[i] = static_cast<double>(i * 7919 % count + 1);
  return samples;
}

TEST(EstimateMedian, FindsTheMiddleTheEndsAndTheQuartilesOfAnyCount) {
  for (const size_t count : {1, 2, 3, 4, 5, 6, 7, 100, 1001, 5000}) {
    const MedianEstimate estimate = estimate_median(scattered(count));
    const auto last = static_cast<double>(count);
    EXPECT_EQ(estimate.median, (last + 1) / 2);
    EXPECT_EQ(estimate.minimum, 1);
    EXPECT_EQ(estimate.maximum, last);
    EXPECT_DOUBLE_EQ(estimate.noise, (last - 1) / (last + 1));
  }
}

TEST(EstimateMedian, HasTheIntervalsOfTheSignTest) {
  for (const auto& [count, low, high] : {std::tuple(5, 1, 5), {10, 2, 9}, {20, 6, 15}, {100, 40, 61}}) {
    const MedianEstimate estimate = estimate_median(scattered(count));
    EXPECT_EQ(estimate.low, low);
    EXPECT_EQ(estimate.high, high);
  }
}

}  // namespace
}  // namespace clc
