#pragma once

#include <cstddef>
#include <vector>

namespace clc {

struct MedianEstimate {
  double median = 0;
  double low = 0;  // the 95% confidence interval of the median; the whole range below six samples
  double high = 0;
  double minimum = 0;
  double maximum = 0;
  double noise = 0;  // the interquartile range over the median
  size_t samples = 0;
};

// From order statistics, so it assumes nothing about the distribution. All zero without samples.
MedianEstimate estimate_median(std::vector<double> samples);

}  // namespace clc
