#include "replay/engine/experiment.hpp"

#include <algorithm>

namespace clc::replay {

MedianEstimate paired_ratio(const Series& original, const Series& changed) {
  std::vector<double> ratios(original.samples_ns.size());
  std::ranges::transform(changed.samples_ns, original.samples_ns, ratios.begin(), std::divides());
  return estimate_median(std::move(ratios));
}

}  // namespace clc::replay
