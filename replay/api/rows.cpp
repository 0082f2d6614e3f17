#include "replay/api/rows.hpp"

#include <cmath>

#include "launch/argument_text.hpp"
#include "launch/capture_id.hpp"
#include "launch/rules_file.hpp"
#include "replay/api/carry_over.hpp"
#include "replay/api/edited_units.hpp"
#include "replay/bench/speed.hpp"
#include "replay/plan/typical_launch.hpp"
#include "replay/tune/tuner.hpp"

namespace clc::replay {
namespace {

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
          .conditions = series.conditions,
          .build_ns = std::llround(series.build_ns),
          .resources = series.resources,
          .counters = series.counters};
}

std::vector<std::string> chain_findings(const Evidence& evidence) {
  constexpr size_t kDifferencesWorded = 12;
  std::vector<std::string> lines;
  if (!evidence.chain) return lines;
  if (const auto& first = evidence.chain->first_difference) {
    lines.push_back(fmt::format("first in launch {}, {}: {}", first->launch,
                                argument_text(first->argument, first->kernel), first->state));
  }
  size_t wrong = 0;
  for (const RangeComparison& each : evidence.differences) {
    if (is_wrong(each) && ++wrong <= kDifferencesWorded) lines.push_back(describe_range(each));
  }
  if (wrong > kDifferencesWorded)
    lines.push_back(fmt::format("and {} more; --json lists them", wrong - kDifferencesWorded));
  return lines;
}

void complete_path(SourceLine& place, const format::Capture& capture) {
  if (place.is_stored) place.file = (capture.folder() / place.file).string();
}

void complete_path(std::optional<SourceLine>& place, const format::Capture& capture) {
  if (place) complete_path(*place, capture);
}

Finding with_paths(Finding finding, const format::Capture& capture) {
  complete_path(finding.place, capture);
  complete_path(finding.other, capture);
  return finding;
}

void complete_paths(ResultRow& row, const format::Capture& capture) {
  if (row.followed) {
    for (Step& step : row.followed->steps) complete_path(step.place, capture);
  }
  if (!row.explanation) return;
  complete_path(row.explanation->hidden_by, capture);
  if (std::optional<Parting>& parting = row.explanation->parting) {
    complete_path(parting->place, capture);
    complete_path(parting->upstream, capture);
  }
}

class RowMaker {
 public:
  explicit RowMaker(const Survey& survey) : survey_(survey) {}

  // `timed` is a chain's own benchmark.
  ResultRow row_of(const Result& result, const Benchmark* timed) const {
    const Workload& workload = result.task.workload;
    ResultRow row{subject_of(result.task), decide(result.evidence), "", result.explanation};
    row.compared_with_baseline = result.compared_with_baseline;
    row.sanitizer = result.sanitizer;
    row.author = result.author;
    row.followed = result.followed;
    complete_paths(row, survey_.plan.capture);
    if (!survey_.plan.totals.empty())
      row.argument_set = fmt::format("{:016x}", format::hash_of_values(workload.first_launch().arguments()));
    if (!workload.is_chain) return row;
    row.chain = {result.evidence.chain.value_or(ChainFacts()),
                 timed != nullptr ? rivals_of(*timed) : Rivals(),
                 workload.last,
                 workload.first - workload.first_to_run(),
                 captured_ns(workload),
                 timed != nullptr ? std::optional(time_row(timed->measurement.series.back())) : std::nullopt,
                 request_.timing.cold,
                 chain_findings(result.evidence)};
    return row;
  }

  BenchmarkRow row_of(const Benchmark& timed) const {
    const Group& group = *timed.task.group;
    const Measurement& measurement = timed.measurement;
    BenchmarkRow row{subject_of(timed.task),
                     rivals_of(timed),
                     format::program_id(group.program),
                     time_row(measurement.series.back()),
                     measurement.host_clock,
                     request_.timing.cold,
                     timed.bytes,
                     group.launches};
    // As on replay, a few nanoseconds are a driver's placeholder and no kernel's time.
    if (const double captured = estimate_median(group.captured_ns).median; captured >= 10)
      row.captured_ns = std::llround(captured);
    const auto [process, launch] = timed.task.workload.front();
    const bool is_captured_device = process->device_of(*launch).name == target_.info.name;
    const double original_ns = pace_of(measurement.series.front()).time.median;
    const Representation share =
        representation_of(group, *launch, is_captured_device ? std::optional(original_ns) : std::nullopt);
    row.weight = share.weight;
    row.typical = share.is_typical;
    row.mean_ns = share.mean_ns;
    row.snapshot_ns = share.captured_ns;
    row.correct = timed.correct;
    return row;
  }

  ProfileRow row_of(const Profile& profile) const {
    ProfileRow row{subject_of(profile.task), profile.costs};
    if (!profile.variant.global.empty()) row.global = profile.variant.global;
    if (!profile.variant.local.empty() || profile.variant.driver_picks_local)
      row.local = profile.variant.local;
    for (LineCost& line : row.lines) complete_path(line.place, survey_.plan.capture);
    for (LoopCost& loop : row.loops) complete_path(loop.place, survey_.plan.capture);
    return row;
  }

  TuningRow row_of(const Tuning& tuning) const {
    const auto configuration = [&](const Variant& variant) -> Configuration {
      const bool keeps_local = variant.local.empty() && !variant.driver_picks_local;
      return {request_.flags_of(variant), variant.options,
              keeps_local ? tuning.task.group->local : variant.local,
              variant.global.empty() ? tuning.task.group->global : variant.global};
    };
    TuningRow row{subject_of(tuning.task)};
    for (const Trial& trial : tuning.trials) {
      TrialRow& tried = row.trials.emplace_back(TrialRow{
          configuration(trial.variant), decide(trial.evidence), {}, trial.time.samples, trial.dropped});
      if (tried.verdict.passed()) tried.median_ns = std::llround(trial.time.median);
      if (!tried.verdict.passed()) tried.cause = cause_of_rejection(trial.evidence);
    }
    if (tuning.winner) row.winner = configuration(*tuning.winner);
    row.conclusion = tuning.conclusion;
    row.combinations = tuning.combinations;
    row.excluded = tuning.excluded;
    row.is_exhaustive = tuning.is_exhaustive;
    if (tuning.whole_chain) row.whole_chain = row_of(tuning.whole_chain->first, &tuning.whole_chain->second);
    return row;
  }

 private:
  Subject subject_of(const Task& task) const {
    const Group& group = *task.group;
    return {task.workload.process->number,
            task.workload.first,
            group.kernel,
            group.global,
            group.local,
            task.workload.is_chain ? 0 : group.number,
            target_.info.name,
            target_.index};
  }

  Rivals rivals_of(const Benchmark& timed) const {
    Rivals rivals{.baseline = timed.to_baseline, .too_slow = timed.too_slow, .digest = timed.digest};
    if (timed.baseline) rivals.baseline_time = time_row(*timed.baseline);
    if (!timed.to_original) return rivals;
    rivals.original = time_row(timed.measurement.series.front());
    rivals.change = {*timed.to_original, request_.flags_of(timed.variant)};
    return rivals;
  }

  const Survey& survey_;
  const Request& request_ = survey_.plan.request;
  const Target& target_ = survey_.replayer.target;
};

}  // namespace

DeviceRow device_row(const Target& target) {
  return {target.index, target.info.name, target.kind(), target.info.platform, target.info.driver};
}

Report report_of(const Plan& plan, const Target* reference) {
  const Request& request = plan.request;
  Report report{.launches = plan.launches,
                .snapshots = plan.snapshots,
                .totals = plan.totals,
                .not_snapshotted = plan.gaps,
                .capture_id = capture_id(plan.capture),
                .change = request.changes_launches() ? request.flags_of(request.change) : "",
                .criteria = request.criteria};
  report.edits = edited_units(plan);
  report.added_options = request.change.options;
  if (reference != nullptr) report.reference = device_row(*reference);
  if (const std::optional<Shard>& shard = request.selection.shard) {
    const auto& [rtol, atol, ulp] = request.rules.tolerance;
    report.shard = {*shard,
                    plan.identity,
                    request.flags_of(request.change),
                    hash128(bytes_of(request.source.text)).hex(),
                    {rtol.value_or(-1), atol.value_or(-1), ulp.value_or(-1)},
                    rules_text(request.rules.rules),
                    reference != nullptr ? reference->info.name : ""};
  }
  return report;
}

void add_rows(const Survey& survey) {
  Report& report = survey.report;
  const RowMaker rows(survey);
  report.devices.push_back(device_row(survey.replayer.target));
  std::map<const format::Launch*, const Benchmark*> of_chains;
  for (const Benchmark& timed : survey.benchmarks) {
    if (timed.task.workload.is_chain) {
      of_chains[&timed.task.workload.first_launch()] = &timed;
    } else {
      report.benchmarks.push_back(rows.row_of(timed));
    }
  }
  for (const Result& result : survey.results) {
    const auto timed = of_chains.find(&result.task.workload.first_launch());
    report.results.push_back(rows.row_of(result, timed != of_chains.end() ? timed->second : nullptr));
    for (const Finding& finding : result.findings) {
      report.results.back().finding_indices.push_back(
          merge_finding(report.findings, with_paths(finding, survey.plan.capture)));
    }
  }
  for (const Profile& profile : survey.profiles) report.profiles.push_back(rows.row_of(profile));
  for (const Tuning& tuning : survey.tunings) report.tunings.push_back(rows.row_of(tuning));
  if (const std::optional<CarryOver> command = carry_over(survey)) report.carry_overs.push_back(*command);
}

}  // namespace clc::replay
