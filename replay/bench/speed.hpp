#pragma once

#include "common/base/statistics.hpp"
#include "replay/engine/experiment.hpp"

// When one timing counts as different from another.
namespace clc::replay {

// Fewer samples give no 95% interval.
constexpr size_t kFewestSamples = 6;

// Of two variants that took turns in one measurement.
Ratio interleaved_ratio(const Series& original, const Series& changed);

// Of two measurements of one ratio, the one nearer to no difference; if their verdicts differ, its range
// spans both.
Ratio least_difference(const Ratio& one, const Ratio& other);

// What a later run needs to know of this one.
struct Pace {
  MedianEstimate time;
  double quiet_ns = 0;      // the time of the least disturbed samples
  double processor_ns = 0;  // 0 unless the device is a CPU
  Conditions conditions;
};

Pace pace_of(const Series& series);

// Of two runs at different times, when the machine's load may have differed.
Ratio ratio_between_runs(const Pace& before, const Pace& now);

// Where the times do not decide whether a slowdown is past `percent`, these give the largest ratio that they
// leave open.
std::optional<double> doubt_of_interleaved(const Ratio& ratio, double percent);
std::optional<double> doubt_between_runs(const Pace& before, const Pace& now, bool on_host_clock,
                                         double percent);

}  // namespace clc::replay
