#include "results/report.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/text.hpp"
#include "results/lines_text.hpp"

namespace clc::results {

std::string SpecimenSize::text() const {
  return fmt::format("{}{} of code, {} of data, {}", lines > 0 ? count_of(lines, "line") + " and " : "",
                     format_bytes(code_bytes), format_bytes(data_bytes), count_of(work_items, "work-item"));
}

std::vector<Rejection> TuningRow::rejections() const {
  std::vector<Rejection> all;
  for (const TrialRow& trial : trials) {
    if (trial.median_ns) continue;
    const auto same = std::ranges::find(all, trial.cause, &Rejection::cause);
    ++(same != all.end() ? *same
                         : all.emplace_back(Rejection{trial.cause, 0, trial.flags, trial.verdict.reason}))
          .count;
  }
  std::ranges::stable_sort(all, std::greater(), &Rejection::count);
  return all;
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
  std::set<std::string> unbuilt;
  for (const ResultRow& result : results) {
    if (result.verdict.status == Status::kBuildFailed) {
      unbuilt.insert(result.kernel);
      continue;
    }
    if (!result.verdict.passed() && !is_failure(result.verdict.status)) continue;
    judged[result.kernel].first.emplace(result.process, result.launch);
    judged[result.kernel].second.insert(result.argument_set);
  }
  std::vector<CoverageRow> rows;
  for (const KernelTotals& kernel : totals) {
    CoverageRow& row = rows.emplace_back(
        CoverageRow{kernel, judged[kernel.kernel].first.size(), judged[kernel.kernel].second.size()});
    if (unbuilt.contains(row.kernel)) {
      row.advice = "fix the build error";
    } else if (row.snapshots < row.launches) {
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

std::vector<LineRow> Report::lines_by_cost() const {
  std::vector<LineRow> rows;
  for (const ProfileRow& of : profiles) {
    for (const LineCost* line : by_cost(of)) {
      rows.push_back({*line, of.kernel, of.version, of.process, of.launch, of.device_index});
      rows.back().indent.clear();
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
    for (const RangeComparison& difference : result.verdict.differences) {
      if (difference.rule && result.verdict.status == Status::kMismatch) merge_rule(rules, *difference.rule);
    }
  }
  return rules;
}

size_t Report::benchmarks_too_slow() const {
  const auto is_slow_chain = [](const ResultRow& each) { return each.chain && each.chain->too_slow == true; };
  return std::ranges::count(benchmarks, std::optional(true), &BenchmarkRow::too_slow) +
         std::ranges::count_if(results, is_slow_chain);
}

int Report::exit_status() const {
  Status worst = unchecked.empty() ? Status::kExact : Status::kUnverified;
  for (const ResultRow& result : results) worst = std::max(worst, result.verdict.status);
  return benchmarks_too_slow() > 0 || faults() > 0 || is_failure(worst) ? 1 : is_pass(worst) ? 0 : 3;
}

}  // namespace clc::results
