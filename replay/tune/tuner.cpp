#include "replay/tune/tuner.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "replay/bench/benchmark.hpp"
#include "replay/tune/search.hpp"
#include "replay/tune/search_space.hpp"
#include "replay/verify/changed_faults.hpp"
#include "replay/verify/verify.hpp"

namespace clc::replay {
namespace {

// The rest of the time is for the race and the checks of its winner.
double seconds_for_search(double seconds) {
  constexpr double kLeastRest = 6;
  return std::clamp(seconds - kLeastRest, 0.4 * std::max(seconds, 0.0), 0.8 * std::max(seconds, 0.0));
}

constexpr size_t kMostRacing = 8;

double total_captured_ns(const Result& result) {
  const std::vector<double>& times = result.task.group->captured_ns;
  return std::accumulate(times.begin(), times.end(), 0.0);
}

class Tuner {
 public:
  Tuner(Survey& survey, const TuningSubject& kernel, double seconds)
      : survey_(survey), kernel_(kernel), search_end_(seconds_now() + seconds_for_search(seconds)) {}

  void tune() {
    try_all();
    for (std::vector<Trial*> field; !(field = contenders()).empty();) {
      Trial* best = race(front_runners(field));
      if (best != nullptr && adds_no_fault(*best) && passes_everywhere(*best) && confirm(*best)) break;
    }
    if (tuning_.conclusion.empty()) {
      tuning_.conclusion = why_none_;
      survey_.report.unchecked.push_back(fmt::format("{} was not tuned: {}", name_, tuning_.conclusion));
    }
    survey_.tunings.push_back(std::move(tuning_));
  }

 private:
  // The same launch in the survey's own capture.
  Task task_in_survey() const {
    const format::Process& process = survey_.plan.capture.process(launch_.process->number);
    return {LaunchRef{&process, process.find_launch(launch_.launch->number)}, subject_.task.group};
  }

  Evidence try_on(const LaunchRef& ref, const Evidence& original, const Variant& variant) {
    // Whatever takes this much longer than the original cannot win.
    return try_out(replayer_, ref, variant, 5 + 20e-9 * original.run_ns);
  }

  // Each variant is tried once, however the search comes to it.
  const Evidence& try_once(const Variant& variant) {
    const auto known = std::ranges::find(tuning_.trials, variant, &Trial::variant);
    if (known != tuning_.trials.end()) return known->evidence;
    const Evidence& evidence =
        tuning_.trials.emplace_back(Trial{variant, try_on(launch_, subject_.evidence, variant)}).evidence;
    // A wrong kernel may have written anywhere in its worker.
    if (evidence.ran && !evidence.passed()) replayer_.reset_worker();
    return evidence;
  }

  // Returns whether it passes so, and else leaves it as it is.
  bool shorten(Variant& variant, size_t axis, double share) {
    std::optional<Variant> shorter = space_.shortened(variant, axis, share);
    if (!shorter) return false;
    replayer_.listener.progress(0, 1, fmt::format("trying {} {}", name_, request_.flags_of(*shorter)));
    if (!try_once(*shorter).passed()) shorter->arguments = request_.change.arguments;
    // The application can only be given one global size for all launches.
    if (!try_once(*shorter).passed() ||
        !passes_everywhere(*std::ranges::find(tuning_.trials, *shorter, &Trial::variant)))
      return false;
    variant = *shorter;
    return true;
  }

  // Applications round a size up generously, and some launch far more work-items than have work. Returns the
  // fastest of the smaller sizes that pass, if it is clearly faster.
  Variant shrink_global() {
    constexpr double kClearGain = 1.25;
    Variant smallest = request_.change;
    if (!try_once(smallest).passed()) return request_.change;
    for (size_t axis = 0; axis < subject_.task.group->global.size(); ++axis) {
      const Variant whole = smallest;
      while (shorten(smallest, axis, 0.5)) continue;
      if (smallest != whole && !shorten(smallest, axis, 0.75)) shorten(smallest, axis, 0.875);
    }
    const std::vector<Trial*> field = contenders();
    if (field.size() == 1 || !time_together(field, 3)) return request_.change;
    const Trial* best =
        *std::ranges::min_element(field, {}, [](const Trial* trial) { return trial->time.median; });
    return kClearGain * best->time.median < field[0]->time.median ? best->variant : request_.change;
  }

  // Returns the least time of those that pass, if it is wanted.
  double try_with_second_chances(const Variant& first, bool wants_time) {
    double least = INFINITY;
    std::vector<Variant> variants{first};
    for (size_t i = 0; i < variants.size(); ++i) {
      const bool adds_work = tune_.global_size.empty() && variants[i].global != request_.change.global &&
                             exceeds(variants[i].global, subject_.task.group->global);
      if (adds_work && !takes_more_work_) continue;
      const Evidence& evidence = try_once(variants[i]);
      Trial& trial = *std::ranges::find(tuning_.trials, variants[i], &Trial::variant);
      if (evidence.passed() && wants_time && time_together({&trial}, 3))
        least = std::min(least, trial.time.minimum);
      if (evidence.passed() || evidence.status() == Status::kBuildFailed) continue;
      const std::vector<Variant> more = space_.second_chances(variants[i]);
      // The kernel has no guard, or none that can be checked.
      if (adds_work && more.empty() && tune_.macros.empty() &&
          (evidence.fault() == Fault::kBadAccess || evidence.find<NewFaults>() != nullptr ||
           evidence.status() == Status::kUnverified))
        takes_more_work_ = false;
      variants.insert(variants.begin() + i + 1, more.begin(), more.end());
    }
    return least;
  }

  void try_all() {
    const bool may_shrink = tune_.local && request_.change.global.empty() && tune_.global_size.empty();
    const Configurations all(tune_, space_.around(may_shrink ? shrink_global() : request_.change),
                             program_of(launch_)->portable().build.options + " " + request_.change.options);
    takes_more_work_ = std::ranges::all_of(
        kernel_.verified, [&](const Result& each) { return has_tuned_size(each.task.workload.front()); });
    Search search(all);
    is_guided_ = search.is_guided();
    for (size_t tried = 0; tried == 0 || seconds_now() < search_end_; ++tried) {
      const std::optional<Variant> variant = search.next();
      if (!variant) break;
      replayer_.listener.progress(tried, tried + 1 + search.waiting(),
                                  fmt::format("trying {} {}", name_, request_.flags_of(*variant)));
      search.tell(try_with_second_chances(space_.with_whole_groups(*variant), is_guided_));
    }
    tuning_.combinations = all.count();
    tuning_.excluded = search.excluded();
    constexpr const char* kInvalid = "an expression divides by zero or gives a size below 1";
    if (tuning_.trials.empty())
      why_none_ = search.invalid() > 0 ? fmt::format("in each configuration that is left, {}", kInvalid)
                                       : "--tune-where leaves no configuration";
    if (!tuning_.trials.empty() && search.invalid() > 0)
      replayer_.listener.note(fmt::format("{}: leaving out {}, in which {}", name_,
                                          count_of(search.invalid(), "configuration"), kInvalid));
    tuning_.is_exhaustive = search.knows_all() && search.waiting() == 0;
  }

  bool has_tuned_size(LaunchRef launch) const {
    return launch.launch->site->global == subject_.task.group->global;
  }

  // A search has timed them all once.
  std::vector<Trial*> front_runners(std::vector<Trial*> field) const {
    if (!is_guided_ || field.size() <= kMostRacing) return field;
    std::ranges::sort(field, {}, [](const Trial* trial) { return trial->time.minimum; });
    for (Trial* trial : std::span(field).subspan(kMostRacing)) trial->dropped = true;
    field.resize(kMostRacing);
    return field;
  }

  std::vector<Trial*> contenders() {
    std::vector<Trial*> field;
    for (Trial& trial : tuning_.trials) {
      if (trial.evidence.passed()) field.push_back(&trial);
    }
    return field;
  }

  // Returns false if one of them failed under repetition, which rejects it.
  bool time_together(const std::vector<Trial*>& field, uint64_t rounds) {
    std::vector<Variant> variants;
    variants.reserve(field.size());
    for (const Trial* trial : field) variants.push_back(trial->variant);
    const Observation timings =
        replayer_.measure(launch_, variants, {{rounds, 20 * rounds, 0, 0.05 * rounds}});
    if (!timings.measurement) {
      field[timings.culprit]->evidence = timings.evidence;
      return false;
    }
    for (size_t i = 0; i < field.size(); ++i) {
      field[i]->time = estimate_median(timings.measurement->series[i].samples_ns);
      field[i]->dropped = false;
    }
    return true;
  }

  // Each round doubles the samples of those that the last did not show to be slower than its best.
  Trial* race(std::vector<Trial*> field) {
    constexpr size_t kRounds = 4;
    for (size_t round = 0; round < kRounds && (round == 0 || field.size() > 1); ++round) {
      replayer_.listener.progress(
          round, kRounds, fmt::format("timing {} of {}", count_of(field.size(), "configuration"), name_));
      if (!time_together(field, 3 << round)) return nullptr;
      std::ranges::sort(field, {}, [](const Trial* trial) { return trial->time.median; });
      const MedianEstimate best = field[0]->time;
      for (Trial* trial : field) trial->dropped = trial->time.low > std::min(best.high, 1.25 * best.median);
      std::erase_if(field, [](const Trial* trial) { return trial->dropped; });
    }
    return field[0];
  }

  bool adds_no_fault(Trial& trial) {
    if (trial.variant == Variant()) return true;
    const FaultChange change = faults_added_by(replayer_, launch_, trial.variant);
    for (const Unchecked& each : change.row.unchecked)
      replayer_.listener.note(fmt::format("{} {} was not checked for faults: {}", name_,
                                          request_.flags_of(trial.variant), each.reason));
    if (!change.added.empty()) trial.evidence.add(NewFaults{change.added});
    return change.added.empty();
  }

  // On every snapshot of the kernel, but those whose sizes its work-group does not fit.
  bool passes_everywhere(Trial& trial) {
    const auto passes_on = [&](const LaunchRef& ref, const Evidence& original, bool may_not_fit) {
      // An expression gives the global size for one size of problem.
      if (!tune_.global_size.empty() && !has_tuned_size(ref)) return true;
      Evidence evidence = try_on(ref, original, trial.variant);
      if (evidence.passed() || (evidence.status() == Status::kSkipped && may_not_fit)) return true;
      evidence.add(Elsewhere{ref.launch->number});
      if (evidence.ran) replayer_.reset_worker();
      trial.evidence = evidence;
      return false;
    };
    const auto passes_on_selected = [&](const Result& other) {
      return passes_on(other.task.workload.front(), other.evidence, other.task.group != subject_.task.group);
    };
    const auto passes_on_unselected = [&](const LaunchRef& ref) {
      constexpr double kPatienceSeconds = 60;
      const Evidence original =
          try_out(replayer_, ref, Variant(), request_.timeout.value_or(kPatienceSeconds));
      return !original.passed() || passes_on(ref, original, true);
    };
    return std::ranges::all_of(kernel_.verified, passes_on_selected) &&
           std::ranges::all_of(kernel_.unselected, passes_on_unselected);
  }

  // Returns whether every chain that has the kernel passes with it, and whether the first could be timed.
  bool try_on_chains(Trial& trial) {
    Replayer& replayer = survey_.replayer;
    for (const Task& chain : kernel_.chains) {
      Observation seen = replayer.judge_change(chain.workload, trial.variant);
      const Result result{chain, seen.evidence};
      if (seen.evidence.passed() && &chain == kernel_.chains.data()) {
        seen =
            replayer.measure(chain.workload, {Variant(), trial.variant}, {comparison_sampling(request_, 3)});
        if (const std::optional<Measurement>& times = seen.measurement) {
          const Ratio ratio = interleaved_ratio(times->series[0], times->series[1]);
          tuning_.whole_chain.emplace(result, Benchmark{chain, trial.variant, *times, true, ratio});
        }
      }
      if (seen.evidence.passed()) continue;
      trial.evidence = seen.evidence.add(Elsewhere());
      tuning_.whole_chain.reset();
      return false;
    }
    return true;
  }

  // The race's best time is partly luck, so the gain comes from a measurement of its own.
  bool confirm(Trial& trial) {
    Observation timings =
        benchmark(replayer_, launch_, {Variant(), trial.variant}, comparison_sampling(request_, 3));
    if (!timings.measurement) trial.evidence = timings.evidence;
    if (!timings.measurement || !try_on_chains(trial)) return false;
    const Ratio ratio = interleaved_ratio(timings.measurement->series[0], timings.measurement->series[1]);
    const Ratio whole = tuning_.whole_chain ? tuning_.whole_chain->second.to_original.value() : Ratio();
    if (ratio.speed() == Speed::kFaster && trial.variant != Variant()) {
      tuning_.conclusion = fmt::format("{} is {:.2f}x faster than the original",
                                       request_.flags_of(trial.variant), 1 / ratio.value);
      if (whole.speed() != Speed::kSlower) tuning_.winner = trial.variant;
      if (tuning_.whole_chain) {
        tuning_.conclusion += fmt::format("; {} is {}, in {:.2f} of the time: {}", kernel_.chains[0].title(),
                                          name_of(tuning_.whole_chain->first.evidence.status()), whole.value,
                                          name_of(whole.speed()));
      }
    } else {
      tuning_.conclusion = "no configuration is measurably faster than the original";
    }
    if (whole.speed() != Speed::kSlower)
      survey_.benchmarks.push_back(
          {tuning_.task, trial.variant, std::move(*timings.measurement), true, ratio});
    return true;
  }

  Survey& survey_;
  const TuningSubject& kernel_;
  const double search_end_;
  bool takes_more_work_ = true;
  bool is_guided_ = false;
  std::string why_none_ = "no configuration gives the right result";
  Replayer& replayer_ = kernel_.replayer;
  const Request& request_ = replayer_.request;
  const Tune& tune_ = *request_.find<Tune>();
  const Result& subject_ = *std::ranges::max_element(kernel_.verified, {}, total_captured_ns);
  const LaunchRef launch_ = subject_.task.workload.front();
  const std::string name_ = display_name(subject_.task.group->kernel);
  const SearchSpace space_{*subject_.task.group, replayer_.types.arguments(*launch_.process, *launch_.launch),
                           replayer_.target.info, request_};
  Tuning tuning_{task_in_survey()};
};

}  // namespace

void tune_kernel(Survey& survey, const TuningSubject& subject, double seconds) {
  Tuner(survey, subject, seconds).tune();
}

std::string cause_of_rejection(const Evidence& evidence) {
  if (const auto* const failure = std::get_if<BuildFailure>(&evidence.ending))
    return fmt::format("it does not build:{}", failure->without_place());
  if (evidence.find<NewFaults>() != nullptr) return "it has a fault that the original lacks";
  if (evidence.find<Elsewhere>() != nullptr) return "it fails on another launch";
  switch (evidence.status()) {
    case Status::kMismatch:
      return "it gives a wrong result";
    case Status::kFault:
      return "it has a fault";
    case Status::kSkipped:
      return "it cannot be launched with these sizes or arguments";
    case Status::kTimeout:
      return "it takes far longer than the original";
    case Status::kUnverified:
      return "its result cannot be verified";
    default:
      return "it crashes";
  }
}

}  // namespace clc::replay
