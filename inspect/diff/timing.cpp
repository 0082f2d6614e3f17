#include "inspect/diff/timing.hpp"

#include <algorithm>
#include <cmath>

namespace clc::inspect {
namespace {

constexpr size_t kFewestSamples = 4;  // with fewer, equal times give disjoint ranges one time in ten or more
constexpr size_t kFewestKernels = 4;  // to tell a machine's drift from one kernel's change
constexpr double kLeastDrift = 1.05;

size_t samples_of(const KernelDiff& row) { return std::min(row.a_time.samples, row.b_time.samples); }

// 1 if B is slower, -1 if it is faster, with its times divided by `drift`.
int direction_of(const KernelDiff& row, double drift) {
  const MedianEstimate& a = row.a_time;
  const MedianEstimate& b = row.b_time;
  // Runs drift by more than the median's own error, so the change must also pass the launches' spread.
  if (std::abs(b.median / drift - a.median) <= std::max(a.noise * a.median, b.noise * b.median / drift))
    return 0;
  return b.low / drift > a.high ? 1 : b.high / drift < a.low ? -1 : 0;
}

double log_ratio(const KernelDiff& row) { return std::log(row.b_time.median / row.a_time.median); }

}  // namespace

std::optional<double> judge_times(std::vector<KernelDiff>& kernels) {
  std::vector<double> ratios;
  for (const KernelDiff& row : kernels) {
    if (row.is_unchanged && samples_of(row) >= kFewestSamples && std::isfinite(log_ratio(row)))
      ratios.push_back(log_ratio(row));
  }
  if (ratios.size() < kFewestKernels) ratios.clear();
  const double common = estimate_median(ratios).median;
  for (double& ratio : ratios) ratio = std::abs(ratio - common);
  // Three standard deviations of the unchanged kernels about their drift, from the median deviation.
  const double scatter = 3 * 1.48 * estimate_median(ratios).median;
  for (KernelDiff& row : kernels) {
    const int direction = direction_of(row, 1);
    const bool stands_out = direction != 0 && direction == direction_of(row, std::exp(common)) &&
                            !(std::abs(log_ratio(row) - common) <= scatter);
    row.time_verdict = samples_of(row) == 0               ? "not timed"
                       : samples_of(row) < kFewestSamples ? "too few launches"
                       : !stands_out                      ? "within noise"
                       : direction > 0                    ? "slower"
                                                          : "faster";
  }
  return std::abs(common) > std::log(kLeastDrift) ? std::optional(std::exp(common)) : std::nullopt;
}

}  // namespace clc::inspect
