#include "replay/lines/limits.hpp"

#include <algorithm>
#include <numeric>

#include "common/base/fmt.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "probe/runtime/records.h"
#include "replay/lines/tallies.hpp"

namespace clc::replay {
namespace {

using probe::Effort;

double traffic_of(const Tally& tally) {
  double traffic = 0;
  for (const OperationTotal& total : tally.totals) traffic += total.traffic;
  return traffic;
}

// No more than the arguments hold comes from afar. The rest has been in a cache before.
double far_bytes(const Tally& tally) { return std::min<double>(traffic_of(tally), tally.span); }

double time_for(double amount, double rate) { return rate > 0 ? amount / rate : 0; }

Limit limit_of(Effort effort) {
  return effort == Effort::kBarrier  ? Limit::kBarriers
         : effort == Effort::kAtomic ? Limit::kAtomics
         : is_one_of(effort, {Effort::kLoad, Effort::kStore, Effort::kImageRead, Effort::kImageWrite})
             ? Limit::kMemory
             : Limit::kArithmetic;
}

// The estimated times, by what they go to.
struct Breakdown {
  explicit Breakdown(const Tally& tally) {
    const std::vector<double> times = estimated_times(tally);
    for (size_t index = 0; index < times.size(); ++index) {
      const probe::Operation& operation = tally.listing.operations[index];
      by_limit[limit_of(operation.effort)] += times[index];
      total += times[index];
      if (is_one_of(operation.effort, {Effort::kFunction, Effort::kImageRead, Effort::kImageWrite}))
        by_function[{limit_of(operation.effort), function_name(operation)}] += times[index];
      if (operation.space == CLC_LOCAL && limit_of(operation.effort) == Limit::kMemory)
        by_function[{Limit::kMemory, "local memory"}] += times[index];
    }
  }

  // "about 70% of the time, and exp2 alone 55%"
  std::string text_for(Limit limit) const {
    constexpr double kWorthNaming = 0.2;
    std::pair<double, std::string> costliest;
    for (const auto& [key, ns] : by_function) {
      if (key.first == limit) costliest = std::max(costliest, {ns, key.second});
    }
    return fmt::format(
        "about {:.0f}% of the time{}", 100 * by_limit.at(limit) / total,
        costliest.first > kWorthNaming * total
            ? fmt::format(", and {} alone {:.0f}%", costliest.second, 100 * costliest.first / total)
            : "");
  }

  std::map<Limit, double> by_limit{{Limit::kMemory, 0}};
  std::map<std::pair<Limit, std::string>, double> by_function;
  double total = 1e-9;
};

constexpr double kLeastGain = 1.2;

std::string gain_text(double headroom) {
  return headroom < kLeastGain
             ? "little is left to gain"
             : fmt::format("it could be up to {:.{}f} times as fast", headroom, headroom < 10 ? 1 : 0);
}

}  // namespace

std::vector<double> estimated_times(const Tally& tally) {
  const double traffic = traffic_of(tally);
  const double far = far_bytes(tally);
  const double waiting =
      time_for(far, tally.peaks.bytes_per_ns) + time_for(traffic - far, tally.peaks.cached_bytes_per_ns);
  std::vector<double> times;
  times.reserve(tally.totals.size());
  for (const OperationTotal& total : tally.totals)
    times.push_back(total.ns + (traffic > 0 ? waiting * total.traffic / traffic : 0));
  return times;
}

void find_limit(const Tally& tally, bool is_on_cpu, results::KernelCosts& kernel) {
  // For each compute unit of a GPU, to hide the time that they wait.
  constexpr double kWorkItemsWanted = 256;
  const Peaks& peaks = tally.peaks;
  const double ns = std::max(tally.ns, 1.0);
  const double launches = tally.launches;
  const double far = far_bytes(tally);
  const double moving = time_for(far, peaks.bytes_per_ns);
  const double at_peaks = std::max(moving, time_for(kernel.flops, peaks.flops_per_ns));
  const double launching = launches * peaks.launch_ns;
  kernel.peak_flops_per_second = 1e9 * peaks.flops_per_ns;
  kernel.peak_bytes_per_second = 1e9 * peaks.bytes_per_ns;
  kernel.headroom = std::max(ns / std::max({at_peaks, launching, 1.0}), 1.0);
  const double busy =
      std::min(tally.groups / launches / tally.compute_units,
               is_on_cpu ? 1 : tally.work_items / launches / tally.compute_units / kWorkItemsWanted);

  if (ns < launching) {
    kernel.limit = Limit::kLaunch;
    kernel.conclusion = fmt::format(
        "Launch overhead limits it: even an empty kernel takes {} to launch and finish. Only fewer and "
        "larger launches can gain much.",
        format_duration(peaks.launch_ns));
    return;
  }
  if (busy <= 0.5) {
    kernel.limit = Limit::kWorkItems;
    kernel.conclusion =
        fmt::format("Too few work-items limit it: it has {} in {}, for {}. With more, {}.",
                    count_of(tally.work_items / tally.launches, "work-item"),
                    count_of(tally.groups / tally.launches, "work-group"),
                    count_of(tally.compute_units, "compute unit"), gain_text(kernel.headroom = 1 / busy));
    return;
  }
  const Breakdown parts(tally);
  kernel.limit =
      std::ranges::max_element(parts.by_limit, {}, [](const auto& each) { return each.second; })->first;
  const std::string floor = at_peaks < launching ? "the launch overhead"
                            : moving < at_peaks  ? "its arithmetic"
                                                 : "moving its " + format_bytes(far) + " of data";
  const std::string gain = kernel.headroom < kLeastGain ? "so little is left to gain"
                                                        : fmt::format("{:.{}f}x faster", kernel.headroom,
                                                                      kernel.headroom < 10 ? 1 : 0);
  constexpr std::array kSubjects{"Memory-bound: accesses take", "Compute-bound: arithmetic takes",
                                 "Barrier-bound: barriers take", "Atomic-bound: atomics take"};
  kernel.conclusion =
      fmt::format("{} {}. At best it would take {} ({}), {}. The device peaks at {}/s and {:.3g} GFLOP/s.",
                  kSubjects.at(static_cast<size_t>(kernel.limit)), parts.text_for(kernel.limit),
                  format_duration(std::max(at_peaks, launching)), floor, gain,
                  format_bytes(kernel.peak_bytes_per_second), peaks.flops_per_ns);
}

}  // namespace clc::replay
