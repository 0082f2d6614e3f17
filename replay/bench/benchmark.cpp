#include "replay/bench/benchmark.hpp"

#include <algorithm>
#include <set>

#include "common/base/text.hpp"
#include "launch/unapplied_changes.hpp"
#include "replay/bench/baseline.hpp"
#include "replay/bench/baseline_results.hpp"
#include "replay/bench/result_digest.hpp"
#include "replay/lines/tallies.hpp"
#include "replay/plan/typical_launch.hpp"

namespace clc::replay {
namespace {

// A plain run shares this among its benchmarks, so that it stays quick however many there are.
constexpr double kSecondsInAll = 10;
constexpr uint64_t kMostRounds = 20000;
constexpr int kBaselineAttempts = 3;

class Benchmarker {
 public:
  Benchmarker(Survey& survey, size_t count)
      : replayer_(survey.replayer), report_(survey.report), share_(kSecondsInAll / count) {}

  // An edit's gate measures again while noise leaves its verdict open.
  std::optional<Benchmark> measure(Result& result) const {
    std::optional<Benchmark> timed = measure_once(result);
    for (int attempt = 1; attempt < kBaselineAttempts && timed && timed->doubt; ++attempt)
      timed = measure_once(result);
    return timed;
  }

  std::optional<Benchmark> measure_once(Result& result) const {
    Observation timings;
    if (request_.changes_launches()) {
      timings = benchmark(replayer_, result.task.workload, {Variant(), request_.change},
                          comparison_sampling(request_, std::clamp(3 * share_, 0.2, 3.0)));
      if (!timings.measurement && timings.culprit == 0)
        leave_unchecked(result, "its original: " + timings.evidence.reason());
    }
    if (!timings.measurement && timings.culprit == 0) {
      timings = benchmark(replayer_, result.task.workload, {request_.change}, plain_sampling(result));
    }
    if (!timings.measurement) {
      record_failure(result, timings.evidence);
      return std::nullopt;
    }
    Benchmark timed{result.task, request_.change, std::move(*timings.measurement)};
    const std::vector<Series>& series = timed.measurement.series;
    if (series.size() < 2) return timed;
    timed.to_original = interleaved_ratio(series[0], series[1]);
    if (gate_ == nullptr || !gate_->baseline.empty()) return timed;
    if (series[0].samples_ns.size() < kFewestSamples) {
      note_too_few_samples(result, "its original");
    } else if (limit_) {
      timed.doubt = doubt_of_interleaved(*timed.to_original, *limit_);
    }
    return timed;
  }

  // Where each side's code and data happen to lie favours one in a process, so a difference counts only if
  // every attempt shows it, and the least is reported.
  void race_against(const Baseline& baseline, const Result& result, Benchmark& benchmark) const {
    const std::optional<Workload> before = baseline.counterpart_of(result.task);
    if (!before) return lacks_counterpart(result, "snapshot of such a kernel and size");
    Time race{.sampling = comparison_sampling(request_, std::clamp(3 * share_, 0.2, 3.0)),
              .rival = address_of(*before)};
    race.rival->capture = excerpt_of(*baseline.capture, before->is_chain);
    bool has_cleared = false;  // some attempt, of a slowdown past the limit
    for (int attempt = 0; attempt < kBaselineAttempts; ++attempt) {
      if (attempt > 0) replayer_.reset_worker();
      const Observation seen = replayer_.measure(result.task.workload, {request_.change}, race);
      if (!seen.measurement) return leave_unchecked(result, "the baseline: " + seen.evidence.reason());
      const std::vector<Series>& series = seen.measurement->series;
      const Ratio ratio = interleaved_ratio(series[0], series[1]);
      benchmark.baseline = series[0];
      benchmark.to_baseline = benchmark.to_baseline ? least_difference(*benchmark.to_baseline, ratio) : ratio;
      has_cleared |= !limit_ || (!ratio.is_slower_by(*limit_) && !doubt_of_interleaved(ratio, *limit_));
      if (benchmark.to_baseline->speed() == Speed::kSame && has_cleared) break;
    }
    if (benchmark.baseline->samples_ns.size() < kFewestSamples)
      return note_too_few_samples(result, "the baseline");
    if (!has_cleared && limit_) benchmark.doubt = doubt_of_interleaved(*benchmark.to_baseline, *limit_);
  }

  // Other work on the machine can only slow a run down, so a slowdown counts if every attempt shows it.
  void compare_with(const Pace& before, Result& result, Benchmark& benchmark) const {
    const auto compare = [&](Benchmark& each) {
      const Pace now = pace_of(each.measurement.series.back());
      each.to_baseline = ratio_between_runs(before, now);
      if (limit_) each.doubt = doubt_between_runs(before, now, each.measurement.host_clock, *limit_);
    };
    compare(benchmark);
    for (int attempt = 1;
         attempt < kBaselineAttempts && (benchmark.doubt || benchmark.to_baseline->speed() == Speed::kSlower);
         ++attempt) {
      replayer_.reset_worker();  // another process gets other pages and cores
      std::optional<Benchmark> again = measure(result);
      if (!again) break;
      // One that passes beyond doubt settles it. Otherwise the least slowdown stands, with its doubt.
      compare(*again);
      const bool settles = !again->doubt && limit_ && !again->to_baseline->is_slower_by(*limit_);
      if (again->to_baseline->value < benchmark.to_baseline->value || (settles && benchmark.doubt))
        benchmark = std::move(*again);
    }
    if (std::min(before.time.samples, benchmark.measurement.series.back().samples_ns.size()) >=
        kFewestSamples)
      return;
    benchmark.doubt.reset();
    note_too_few_samples(result, "the baseline");
  }

  void compare_with_earlier_run(const Baseline& baseline, Result& result, Benchmark& benchmark) const {
    const Baseline::Run* const before = baseline.find(result.task, replayer_.target, replayer_.listener);
    if (before == nullptr) return lacks_counterpart(result, "such kernel and size");
    compare_with(before->pace, result, benchmark);
  }

 private:
  void lacks_counterpart(const Result& result, const std::string& of_launch) const {
    leave_unchecked(result, "the baseline: it has no " +
                                (result.task.workload.is_chain
                                     ? "chain with the same first kernel and the same number of launches"
                                     : of_launch));
  }

  void note_too_few_samples(const Result& result, std::string_view rival) const {
    leave_unchecked(result,
                    fmt::format("{} precisely: that takes {} samples of each", rival, kFewestSamples));
  }

  Sampling plain_sampling(const Result& result) const {
    if (request_.timing.repeat) return Sampling::exactly(*request_.timing.repeat);
    const double seconds = std::clamp(share_, 0.02, 1.0);
    const auto affordable = static_cast<uint64_t>(4e9 * seconds / result.evidence.run_ns);
    const uint64_t fewest = request_.timing.is_for_baseline ? kFewestSamples : 3;
    return {std::clamp<uint64_t>(affordable, fewest, kFewestSamples), kMostRounds, seconds / 4, seconds};
  }

  void leave_unchecked(const Result& result, const std::string& with) const {
    const std::string text = fmt::format("{} was not compared with {}", result.task.title(), with);
    if (limit_) {
      report_.unchecked.push_back(text);
    } else {
      replayer_.listener.note(text);
    }
  }

  void record_failure(Result& result, const Evidence& failure) const {
    if (failure.status() == Status::kSkipped) {
      report_.unchecked.push_back(fmt::format(
          "{} was not timed: {}",
          result.task.workload.is_chain ? result.task.title() : display_name(result.task.group->kernel),
          failure.reason()));
      return;
    }
    result.evidence = Evidence(failure).add(OnRepeat());
  }

  Replayer& replayer_;
  const Request& request_ = replayer_.request;
  const Gate* const gate_ = request_.find<Gate>();
  const std::optional<double> limit_ = gate_ != nullptr ? gate_->max_slowdown : std::nullopt;
  Report& report_;
  double share_;
};

// The baseline is compared with only after the other failures have been explained.
void explain_differences_from(const Baseline& baseline, Survey& survey) {
  std::string next_step =
      "give the baseline's capture instead of its JSON report, to see which elements differ";
  if (baseline.capture) {
    next_step = fmt::format("clinspect diff {} {}", shell_path(baseline.capture->folder()),
                            shell_path(survey.plan.capture.folder()));
  }
  for (Result& result : survey.results) {
    if (result.compared_with_baseline == true && is_failure(result.evidence.status()))
      result.explanation = {Cause::kUnknown,
                            "it matches its own capture, so the two builds compute different results",
                            next_step};
  }
}

void run_benchmarks(Survey& survey, const Baseline* baseline) {
  const Request& request = survey.plan.request;
  // A baseline can only be held against the launch that it timed.
  const std::vector<Result*> chosen =
      typical_results(survey.results, request, [&](const Group& group, LaunchRef each) {
        return baseline != nullptr && baseline->has_timed(group, each.launch->number);
      });
  if (baseline != nullptr && baseline->capture) compare_results(survey, *baseline);
  std::map<const Result*, std::optional<ResultDigest>> digests;
  if (request.timing.is_for_baseline) {
    for (Result* result : chosen) digests[result] = digest_of(survey.replayer, *result, baseline);
  }
  if (baseline != nullptr && request.find<Explain>() != nullptr) explain_differences_from(*baseline, survey);
  std::set<KernelId> wrong_kernels;
  for (const Result& result : survey.results) {
    if (is_failure(result.evidence.status())) wrong_kernels.insert(result.task.group->id());
  }
  const Benchmarker benchmarker(survey, std::max<size_t>(chosen.size(), 1));
  for (size_t i = 0; i < chosen.size(); ++i) {
    Result& result = *chosen[i];
    survey.plan.listener.progress(i, chosen.size(), "timing " + result.task.title());
    std::optional<Benchmark> timed = benchmarker.measure(result);
    if (!timed) continue;
    if (baseline != nullptr && baseline->capture) benchmarker.race_against(*baseline, result, *timed);
    if (baseline != nullptr && !baseline->capture)
      benchmarker.compare_with_earlier_run(*baseline, result, *timed);
    if (timed->doubt) result.evidence.add(SlowOrLoaded{*timed->doubt});
    timed->correct = !wrong_kernels.contains(result.task.group->id());
    timed->digest = std::move(digests[&result]);
    // With a wrong result, it may have written anywhere.
    if (!result.task.workload.is_chain && timed->correct &&
        !survey.replayer.target.info.quirks().is_simulator)
      timed->bytes =
          global_bytes_in(tallies_of(survey.replayer, result.task.workload, request.change, false));
    survey.benchmarks.push_back(std::move(*timed));
  }
}

}  // namespace

Sampling comparison_sampling(const Request& request, double seconds) {
  return request.timing.repeat ? Sampling::exactly(*request.timing.repeat)
                               : Sampling{8, kMostRounds, seconds / 10, seconds};
}

Observation benchmark(Replayer& replayer, const Workload& workload, const std::vector<Variant>& variants,
                      const Sampling& sampling) {
  const bool counts = replayer.request.timing.counters;
  Observation seen = replayer.measure(workload, variants, {.sampling = sampling, .counters = counts});
  if (!seen.measurement || !counts) return seen;

  for (size_t index = 0; index < variants.size(); ++index)
    std::ranges::copy(counters_in(tallies_of(replayer, workload, variants[index], false)),
                      std::back_inserter(seen.measurement->series[index].counters));
  return seen;
}

Conductor prepare(const Bench& /*study*/, const Plan& plan) {
  const Gate* const gate = plan.request.find<Gate>();
  const auto baseline =
      gate != nullptr && !gate->baseline.empty() ? std::make_shared<Baseline>(gate->baseline, plan) : nullptr;
  const auto note_unapplied_changes = [baseline](std::deque<Survey>& surveys) {
    if (!baseline || !baseline->capture || surveys.empty()) return;
    for (const std::string& line : unapplied_changes(*baseline->capture))
      surveys.front().report.unchecked.push_back("the baseline: " + line);
  };
  return {[baseline](Survey& survey) { run_benchmarks(survey, baseline.get()); }, note_unapplied_changes};
}

Conductor prepare(const Gate& study, const Plan& /*plan*/) {
  return {[&study](Survey& survey) {
    for (Benchmark& timed : survey.benchmarks) {
      const std::optional<Ratio>& gated = study.baseline.empty() ? timed.to_original : timed.to_baseline;
      if (study.max_slowdown && gated && !timed.doubt)
        timed.too_slow = gated->is_slower_by(*study.max_slowdown);
    }
  }};
}

}  // namespace clc::replay
