#include "replay/report/report.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/text.hpp"
#include "launch/memory_ranges.hpp"
#include "launch/rules_file.hpp"
#include "replay/experiments/typical_launch.hpp"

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

TimeRow kernel_time_row(const Series& series) {
  TimeRow row = time_row(series);
  row.resources = series.resources;
  row.counters = series.counters;
  return row;
}

BenchmarkRow benchmark_row(const Benchmark& benchmark, const Settings& settings) {
  const Group& group = *benchmark.task.group;
  const Measurement& measurement = benchmark.measurement;
  BenchmarkRow row{subject_of(benchmark.task, *benchmark.target), group.program,
                   kernel_time_row(measurement.series.back())};
  row.host_clock = measurement.host_clock;
  row.cold = settings.cold;
  row.bytes = measurement.bytes;
  row.launches = group.launches;
  // As on replay, a few nanoseconds are a driver's placeholder and no kernel's time.
  if (const double captured = estimate_median(group.captured_ns).median; captured >= 10)
    row.captured_ns = std::llround(captured);
  const LaunchRef& timed = benchmark.task.ref;
  const bool is_captured_device = timed.process->device_of(*timed.launch).name == benchmark.target->info.name;
  const double original_ns = pace_of(measurement.series.front()).time.median;
  const Representation share =
      representation_of(group, *timed.launch, is_captured_device ? std::optional(original_ns) : std::nullopt);
  row.weight = share.weight;
  row.typical = share.is_typical;
  row.mean_ns = share.mean_ns;
  row.snapshot_ns = share.captured_ns;
  row.correct = benchmark.correct;
  if (benchmark.to_original) {
    row.original = kernel_time_row(measurement.series.front());
    row.change = {*benchmark.to_original, flags_of(benchmark.variant, settings)};
  }
  row.baseline = benchmark.to_baseline;
  if (benchmark.baseline) row.baseline_time = kernel_time_row(*benchmark.baseline);
  row.too_slow = benchmark.too_slow;
  return row;
}

TuningRow tuning_row(const Tuning& tuning, const Settings& settings) {
  const auto configuration = [&](const Variant& variant) -> Configuration {
    const bool keeps_local = variant.local.empty() && !variant.driver_picks_local;
    return {flags_of(variant, settings), variant.options,
            keeps_local ? tuning.task.group->local : variant.local,
            variant.global.empty() ? tuning.task.group->global : variant.global};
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

std::vector<std::string> chain_findings(const Outcome& outcome) {
  constexpr size_t kDifferencesWorded = 12;
  std::vector<std::string> lines;
  if (const std::optional<ChainPoint>& first = outcome.chain.first_difference) {
    lines.push_back(fmt::format("first in launch {}, {} of {}: {}", first->launch, first->argument,
                                display_name(first->kernel), first->state));
  }
  size_t wrong = 0;
  for (const RangeComparison& each : outcome.differences) {
    if (each.comparison.verdict == Comparison::Verdict::kMismatch && ++wrong <= kDifferencesWorded)
      lines.push_back(each.name + ": " + describe(each.comparison) + untyped_remark(each.why_untyped));
  }
  if (wrong > kDifferencesWorded)
    lines.push_back(fmt::format("and {} more; --json lists them", wrong - kDifferencesWorded));
  return lines;
}

ResultRow chain_result_row(const ChainResult& result, const Settings& settings) {
  const ChainSpan& span = result.span;
  const format::Launch& first = span.first_launch();
  ChainRow chain{result.outcome.chain, span.last, span.first - span.first_to_run(), captured_ns(span)};
  chain.findings = chain_findings(result.outcome);
  if (result.measurement) {
    const std::vector<Series>& series = result.measurement->series;
    chain.time = time_row(series.back());
    if (series.size() == 2) {
      chain.original = time_row(series.front());
      chain.change = {interleaved_ratio(series.front(), series.back()), flags_of(settings.change, settings)};
    }
  }
  return {{span.process->number, span.first, span.process->kernel_of(first).name, first.site->global,
           first.site->local, 0, result.target->info.name, result.target->index},
          result.outcome,
          "",
          std::nullopt,
          chain};
}

std::string edit_flags(const Settings& settings) {
  return settings.changes_launches() ? flags_of(settings.change, settings) : "";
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
                .totals = plan.totals,
                .not_snapshotted = plan.gaps,
                .unchecked = findings.unchecked,
                .change = edit_flags(settings)};
  if (findings.reference != nullptr) report.reference = device_row(*findings.reference);
  if (settings.shard) {
    const auto& [rtol, atol, ulp] = settings.rules.tolerance;
    report.shard = {*settings.shard,
                    plan.identity,
                    flags_of(settings.change, settings),
                    hash128(bytes_of(settings.source.text)).hex(),
                    {rtol.value_or(-1), atol.value_or(-1), ulp.value_or(-1)},
                    rules_text(settings.rules.rules),
                    report.reference ? report.reference->name : ""};
  }
  for (const Target* target : findings.targets) report.devices.push_back(device_row(*target));
  for (const auto& [task, target, outcome, explanation] : findings.results) {
    const std::string values =
        plan.totals.empty() ? ""
                            : fmt::format("{:016x}", format::hash_of_values(task.ref.launch->arguments()));
    report.results.push_back({subject_of(task, *target), outcome, values, explanation});
  }
  for (const Benchmark& benchmark : findings.benchmarks)
    report.benchmarks.push_back(benchmark_row(benchmark, settings));
  for (const Tuning& tuning : findings.tunings) report.tunings.push_back(tuning_row(tuning, settings));
  return report;
}

Report make_report(const ChainPlan& plan, const Settings& settings, std::span<const ChainResult> results) {
  Report report{.launches = plan.launches,
                .snapshots = plan.snapshots,
                .not_snapshotted = plan.gaps,
                .unchecked = plan.losses,
                .change = edit_flags(settings)};
  for (const ChainResult& result : results) {
    if (std::ranges::count(report.devices, result.target->index, &DeviceRow::index) == 0)
      report.devices.push_back(device_row(*result.target));
    const std::string& unchecked = result.outcome.chain.unchecked;
    if (!unchecked.empty() && std::ranges::count(report.unchecked, unchecked) == 0)
      report.unchecked.push_back(unchecked);
    report.results.push_back(chain_result_row(result, settings));
  }
  return report;
}

Projection Report::projection(const DeviceRow& device) const {
  Projection total;
  for (const BenchmarkRow& benchmark : benchmarks) {
    if (benchmark.device_index != device.index) continue;
    total.ns = total.ns.value_or(0) +
               std::llround(benchmark.time.median_ns * benchmark.weight.value_or(benchmark.launches));
    total.launches += benchmark.launches;
  }
  return total;
}

std::vector<CoverageRow> Report::coverage() const {
  std::map<std::string, std::pair<std::set<std::pair<size_t, uint64_t>>, std::set<std::string>>> judged;
  for (const ResultRow& result : results) {
    if (!result.outcome.passed() && !is_failure(result.outcome.status)) continue;
    judged[result.kernel].first.emplace(result.process, result.launch);
    judged[result.kernel].second.insert(result.argument_set);
  }
  std::vector<CoverageRow> rows;
  for (const KernelTotals& kernel : totals) {
    CoverageRow& row = rows.emplace_back(
        CoverageRow{kernel, judged[kernel.kernel].first.size(), judged[kernel.kernel].second.size()});
    if (row.snapshots < row.launches) {
      const bool has_sets_to_gain =
          row.argument_sets_judged < std::min<uint64_t>(row.argument_sets, format::kMostDistinctSnapshots);
      row.advice = has_sets_to_gain ? "capture with --snapshot distinct" : "capture with --snapshot all";
    } else if (static_cast<uint64_t>(std::ranges::count(results, row.kernel, &ResultRow::kernel)) <
               row.snapshots) {
      row.advice = "replay without --launches, --process or --shard";
    }
  }
  return rows;
}

std::vector<Rule> Report::settling_rules() const {
  std::vector<Rule> rules;
  for (const ResultRow& result : results) {
    // A known fault is better mended than allowed.
    if (result.explanation &&
        !is_one_of(result.explanation->cause, {Cause::kUnknown, Cause::kNondeterministic}))
      continue;
    for (const RangeComparison& difference : result.outcome.differences) {
      if (difference.rule && result.outcome.status == Status::kMismatch) merge_rule(rules, *difference.rule);
    }
  }
  return rules;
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
