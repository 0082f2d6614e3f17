#include "replay/report/report.hpp"

#include <algorithm>
#include <cmath>

namespace clc::replay {
namespace {

Subject subject_of(const Task& task, const Target& target) {
  const Group& group = *task.group;
  return {task.ref.process->number,
          task.ref.launch->number,
          group.kernel,
          group.global,
          group.local,
          group.number,
          target.info.name,
          target.index};
}

TimeRow time_row(const Series& series) {
  const Pace pace = pace_of(series);
  const MedianEstimate& time = pace.time;
  return {.median_ns = std::llround(time.median),
          .ci_low_ns = std::llround(time.low),
          .ci_high_ns = std::llround(time.high),
          .min_ns = std::llround(time.minimum),
          .samples = time.samples,
          .noise = time.noise,
          .quiet_to_median = pace.quiet_ns / time.median,
          .processor_to_median = pace.processor_ns / time.median,
          .build_ns = std::llround(series.build_ns)};
}

BenchmarkRow benchmark_row(const Benchmark& benchmark, const Settings& settings) {
  const Group& group = *benchmark.task.group;
  const Measurement& measurement = benchmark.measurement;
  BenchmarkRow row{subject_of(benchmark.task, *benchmark.target), group.program,
                   time_row(measurement.series.back())};
  row.host_clock = measurement.host_clock;
  row.cold = settings.cold;
  row.bytes = measurement.bytes;
  row.launches = group.launches;
  // As on replay, a few nanoseconds are a driver's placeholder and no kernel's time.
  if (const double captured = estimate_median(group.captured_ns).median; captured >= 10)
    row.captured_ns = std::llround(captured);
  row.correct = benchmark.correct;
  if (benchmark.to_original) {
    row.original = time_row(measurement.series.front());
    row.change = {*benchmark.to_original, flags_of(benchmark.variant, settings)};
  }
  row.baseline = benchmark.to_baseline;
  row.too_slow = benchmark.too_slow;
  return row;
}

TuningRow tuning_row(const Tuning& tuning, const Settings& settings) {
  const auto configuration = [&](const Variant& variant) -> Configuration {
    const bool keeps_local = variant.local.empty() && !variant.driver_picks_local;
    return {flags_of(variant, settings), variant.options,
            keeps_local ? tuning.task.group->local : variant.local};
  };
  TuningRow row{subject_of(tuning.task, *tuning.target)};
  for (const Trial& trial : tuning.trials) {
    const auto median =
        trial.outcome.passed() ? std::optional(std::llround(trial.time.median)) : std::nullopt;
    row.trials.push_back(
        {configuration(trial.variant), trial.outcome, median, trial.time.samples, trial.dropped});
  }
  if (tuning.winner) row.winner = configuration(*tuning.winner);
  row.conclusion = tuning.conclusion;
  return row;
}

}  // namespace

const char* name_of(Speed speed) {
  return speed == Speed::kFaster ? "faster" : speed == Speed::kSlower ? "slower" : "no measurable difference";
}

DeviceRow device_row(const Target& target) {
  return {target.index, target.info.name, target.kind(), target.info.platform, target.info.driver};
}

Report make_report(const Plan& plan, const Settings& settings, const Findings& findings) {
  Report report{.launches = plan.launches,
                .snapshots = plan.snapshots,
                .not_snapshotted = plan.gaps,
                .unchecked = findings.unchecked};
  if (settings.shard) {
    const auto& [rtol, atol, ulp] = settings.tolerance;
    report.shard = {*settings.shard,
                    plan.identity,
                    flags_of(settings.change, settings),
                    hash128(bytes_of(settings.source.text)).hex(),
                    {rtol.value_or(-1), atol.value_or(-1), ulp.value_or(-1)}};
  }
  for (const Target* target : findings.targets) report.devices.push_back(device_row(*target));
  for (const Result& result : findings.results)
    report.results.push_back({subject_of(result.task, *result.target), result.outcome});
  for (const Benchmark& benchmark : findings.benchmarks)
    report.benchmarks.push_back(benchmark_row(benchmark, settings));
  for (const Tuning& tuning : findings.tunings) report.tunings.push_back(tuning_row(tuning, settings));
  return report;
}

Projection Report::projection(const DeviceRow& device) const {
  Projection total;
  for (const BenchmarkRow& benchmark : benchmarks) {
    if (benchmark.device_index != device.index) continue;
    total.ns = total.ns.value_or(0) + benchmark.time.median_ns * benchmark.launches;
    total.launches += benchmark.launches;
  }
  return total;
}

size_t Report::benchmarks_too_slow() const {
  return std::ranges::count(benchmarks, std::optional(true), &BenchmarkRow::too_slow);
}

int Report::exit_status() const {
  Status worst = unchecked.empty() ? Status::kExact : Status::kUnverified;
  for (const ResultRow& result : results) worst = std::max(worst, result.outcome.status);
  return benchmarks_too_slow() > 0 || is_failure(worst) ? 1 : is_pass(worst) ? 0 : 3;
}

}  // namespace clc::replay
