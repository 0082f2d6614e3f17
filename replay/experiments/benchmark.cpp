#include "replay/experiments/benchmark.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "replay/experiments/typical_launch.hpp"

namespace clc::replay {
namespace {

// A plain run shares this among its benchmarks, so that it stays quick however many there are.
constexpr double kSecondsInAll = 10;
constexpr uint64_t kMostRounds = 20000;
constexpr int kBaselineAttempts = 3;

bool is_machine_crowded() {
  double load = 0;
  return getloadavg(&load, 1) == 1 && load > std::thread::hardware_concurrency();
}

class Benchmarker {
 public:
  Benchmarker(Replayer& replayer, const Settings& settings, size_t count, Findings& findings)
      : replayer_(replayer), settings_(settings), share_(kSecondsInAll / count), findings_(findings) {}

  std::optional<Benchmark> measure(Result& result) const {
    Observation timings;
    if (settings_.changes_launches()) {
      timings = replayer_.benchmark(result.task.ref, {Variant(), settings_.change},
                                    comparison_sampling(settings_, std::clamp(3 * share_, 0.2, 3.0)));
      if (!timings.measurement && timings.culprit == 0)
        leave_unchecked(result, "its original: " + timings.outcome.reason);
    }
    if (!timings.measurement && timings.culprit == 0) {
      timings = replayer_.benchmark(result.task.ref, {settings_.change}, plain_sampling(result));
    }
    if (!timings.measurement) {
      record_failure(result, timings.outcome);
      return std::nullopt;
    }
    Benchmark benchmark{result.task, result.target, settings_.change, std::move(*timings.measurement)};
    const std::vector<Series>& series = benchmark.measurement.series;
    if (series.size() == 2) benchmark.to_original = interleaved_ratio(series[0], series[1]);
    return benchmark;
  }

  // Where each side's code and data happen to lie favours one in a process, so a difference counts only if
  // every attempt shows it, and the least is reported.
  void race_against(const Baseline& baseline, const Result& result, Benchmark& benchmark) const {
    const std::optional<LaunchRef> before = baseline.counterpart_of(result.task);
    if (!before) return leave_unchecked(result, "the baseline: it has no snapshot of such a kernel and size");
    const Experiment race{
        .variants = {settings_.change},
        .sampling = comparison_sampling(settings_, std::clamp(3 * share_, 0.2, 3.0)),
        .rival = Rival{baseline.capture->excerpt(), before->process->number, before->launch->number}};
    for (int attempt = 0; attempt < kBaselineAttempts; ++attempt) {
      if (attempt > 0) replayer_.reset_worker();
      const Observation seen = replayer_.run(result.task.ref, race, replayer_.target);
      if (!seen.measurement) return leave_unchecked(result, "the baseline: " + seen.outcome.reason);
      const std::vector<Series>& series = seen.measurement->series;
      const Ratio ratio = interleaved_ratio(series[0], series[1]);
      benchmark.baseline = series[0];
      benchmark.to_baseline = benchmark.to_baseline ? least_difference(*benchmark.to_baseline, ratio) : ratio;
      if (benchmark.to_baseline->speed() == Speed::kSame) break;
    }
    if (benchmark.baseline->samples_ns.size() < kFewestSamples) note_too_few_samples(result);
  }

  // Other work on the machine can only slow a run down, so a slowdown counts if every attempt shows it.
  void compare_with(const Baseline& baseline, Result& result, Benchmark& benchmark) const {
    const std::optional<Pace> before = baseline.find(result.task, *result.target, replayer_.listener);
    if (!before) return leave_unchecked(result, "the baseline: it has no such kernel and size");
    const auto ratio_of = [&](const Benchmark& each) {
      return ratio_between_runs(*before, pace_of(each.measurement.series.back()), is_machine_crowded());
    };
    for (int attempt = 1; attempt < kBaselineAttempts && ratio_of(benchmark).speed() == Speed::kSlower;
         ++attempt) {
      replayer_.reset_worker();  // another process gets other pages and cores
      std::optional<Benchmark> again = measure(result);
      if (!again) break;
      if (ratio_of(*again).value < ratio_of(benchmark).value) benchmark = std::move(*again);
    }
    benchmark.to_baseline = ratio_of(benchmark);
    if (std::min(before->time.samples, benchmark.measurement.series.back().samples_ns.size()) <
        kFewestSamples)
      note_too_few_samples(result);
  }

 private:
  void note_too_few_samples(const Result& result) const {
    leave_unchecked(result,
                    fmt::format("the baseline closely: that takes {} samples on each side", kFewestSamples));
  }

  Sampling plain_sampling(const Result& result) const {
    if (settings_.repeat) return Sampling::exactly(*settings_.repeat);
    const double seconds = std::clamp(share_, 0.02, 1.0);
    const auto affordable = static_cast<uint64_t>(4e9 * seconds / result.outcome.run_ns);
    const uint64_t fewest = settings_.is_for_baseline ? kFewestSamples : 3;
    return {std::clamp<uint64_t>(affordable, fewest, kFewestSamples), kMostRounds, seconds / 4, seconds};
  }

  void leave_unchecked(const Result& result, const std::string& with) const {
    const Group& group = *result.task.group;
    const std::string text = fmt::format("{} at {} was not compared with {}", display_name(group.kernel),
                                         format_work_size(group.global), with);
    if (settings_.max_slowdown) {
      findings_.unchecked.push_back(text);
    } else {
      replayer_.listener.note(text);
    }
  }

  void record_failure(Result& result, const Outcome& failure) const {
    if (failure.status == Status::kSkipped) {
      findings_.unchecked.push_back(
          fmt::format("{} was not timed: {}", display_name(result.task.group->kernel), failure.reason));
      return;
    }
    result.outcome = failure;
    result.outcome.reason += ", on a repeat for the benchmark";
  }

  Replayer& replayer_;
  const Settings& settings_;
  double share_;
  Findings& findings_;
};

// Of each group, the most typical launch that ran, if this shard has the most typical of all. A baseline can
// only be held against the launch that it timed.
std::vector<Result*> launches_to_time(std::span<Result> results, const Settings& settings,
                                      const std::optional<Baseline>& baseline) {
  std::map<size_t, std::map<const format::Launch*, Result*>> by_group;
  for (Result& result : results) by_group[result.task.group->number][result.task.ref.launch] = &result;
  std::vector<Result*> chosen;
  for (const auto& [number, members] : by_group) {
    const Group& group = *members.begin()->second->task.group;
    std::vector<LaunchRef> order = by_typicality(group);
    if (baseline)
      std::stable_partition(order.begin(), order.end(),
                            [&](LaunchRef each) { return baseline->has_timed(group, each.launch->number); });
    if (settings.shard && !members.contains(order.front().launch)) continue;
    for (const LaunchRef& candidate : order) {
      const auto member = members.find(candidate.launch);
      if (member == members.end() || !member->second->outcome.ran) continue;
      chosen.push_back(member->second);
      break;
    }
  }
  return chosen;
}

}  // namespace

Sampling comparison_sampling(const Settings& settings, double seconds) {
  return settings.repeat ? Sampling::exactly(*settings.repeat)
                         : Sampling{8, kMostRounds, seconds / 10, seconds};
}

void run_benchmarks(Replayer& replayer, std::span<Result> results, const Settings& settings,
                    const std::optional<Baseline>& baseline, Findings& findings) {
  std::set<KernelId> wrong_kernels;
  for (const auto& [task, target, outcome, explanation] : results) {
    if (is_failure(outcome.status)) wrong_kernels.insert(task.group->id());
  }
  const std::vector<Result*> chosen = launches_to_time(results, settings, baseline);
  const Benchmarker benchmarker(replayer, settings, std::max<size_t>(chosen.size(), 1), findings);
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Group& group = *chosen[i]->task.group;
    replayer.listener.progress(i, chosen.size(), "timing " + display_name(group.kernel));
    std::optional<Benchmark> benchmark = benchmarker.measure(*chosen[i]);
    if (!benchmark) continue;
    if (baseline && baseline->capture) benchmarker.race_against(*baseline, *chosen[i], *benchmark);
    if (baseline && !baseline->capture) benchmarker.compare_with(*baseline, *chosen[i], *benchmark);
    benchmark->correct = !wrong_kernels.contains(group.id());
    findings.benchmarks.push_back(std::move(*benchmark));
  }
}

}  // namespace clc::replay
