#include "replay/experiments/tuning.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "launch/change/build_options.hpp"
#include "replay/experiments/benchmark.hpp"
#include "replay/experiments/safeguards.hpp"
#include "replay/experiments/search_space.hpp"

namespace clc::replay {
namespace {

double total_captured_ns(const Result* result) {
  const std::vector<double>& times = result->task.group->captured_ns;
  return std::accumulate(times.begin(), times.end(), 0.0);
}

class Tuner {
 public:
  // `verified` are the kernel's selected launches that pass as they are, and `unselected` its other
  // snapshots.
  Tuner(Replayer& replayer, const std::vector<const Result*>& verified, std::span<const LaunchRef> unselected,
        const Settings& settings)
      : replayer_(replayer),
        verified_(verified),
        unselected_(unselected),
        subject_(**std::ranges::max_element(verified, {}, total_captured_ns)),
        settings_(settings),
        name_(display_name(subject_.task.group->kernel)),
        space_(*subject_.task.group,
               replayer.types.arguments(*subject_.task.ref.process, *subject_.task.ref.launch),
               subject_.target->info, settings),
        tuning_{subject_.task, subject_.target} {}

  void tune(Findings& findings) {
    try_all();
    for (std::vector<Trial*> field; !(field = contenders()).empty();) {
      Trial* best = race(field);
      if (best != nullptr && stays_in_bounds(*best) && passes_everywhere(*best) && confirm(*best, findings))
        break;
    }
    if (tuning_.conclusion.empty()) {
      tuning_.conclusion = "no configuration gives the right result";
      findings.unchecked.push_back(fmt::format("{} was not tuned: {}", name_, tuning_.conclusion));
    }
    findings.tunings.push_back(std::move(tuning_));
  }

 private:
  Outcome try_on(const LaunchRef& ref, const Outcome& original, const Variant& variant) {
    // Whatever takes this much longer than the original cannot win.
    return replayer_.try_out(ref, variant, 5 + 20e-9 * original.run_ns);
  }

  // Each variant is tried once, however the search comes to it.
  const Outcome& try_once(const Variant& variant) {
    const auto known = std::ranges::find(tuning_.trials, variant, &Trial::variant);
    if (known != tuning_.trials.end()) return known->outcome;
    const Outcome& outcome =
        tuning_.trials.emplace_back(Trial{variant, try_on(subject_.task.ref, subject_.outcome, variant)})
            .outcome;
    // A wrong kernel may have written anywhere in its worker.
    if (outcome.ran && !outcome.passed()) replayer_.reset_worker();
    return outcome;
  }

  // Returns whether it passes so, and else leaves it as it is.
  bool shorten(Variant& variant, size_t axis, double share) {
    std::optional<Variant> shorter = space_.shortened(variant, axis, share);
    if (!shorter) return false;
    replayer_.listener.progress(0, 1, fmt::format("trying {} {}", name_, flags_of(*shorter, settings_)));
    if (!try_once(*shorter).passed()) shorter->arguments = settings_.change.arguments;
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
    Variant smallest = settings_.change;
    if (!try_once(smallest).passed()) return settings_.change;
    for (size_t axis = 0; axis < subject_.task.group->global.size(); ++axis) {
      const Variant whole = smallest;
      while (shorten(smallest, axis, 0.5)) continue;
      if (smallest != whole && !shorten(smallest, axis, 0.75)) shorten(smallest, axis, 0.875);
    }
    const std::vector<Trial*> field = contenders();
    if (field.size() == 1 || !time_together(field, 3)) return settings_.change;
    const Trial* best =
        *std::ranges::min_element(field, {}, [](const Trial* trial) { return trial->time.median; });
    return kClearGain * best->time.median < field[0]->time.median ? best->variant : settings_.change;
  }

  void try_all() {
    std::vector<Variant> variants = space_.around(
        settings_.tune_local && settings_.change.global.empty() ? shrink_global() : settings_.change);
    const auto has_other_size = [&](const Result* each) {
      return each->task.group->global != subject_.task.group->global;
    };
    bool takes_more_work = std::ranges::none_of(verified_, has_other_size);
    for (size_t i = 0; i < variants.size(); ++i) {
      const bool adds_work = variants[i].global != settings_.change.global &&
                             exceeds(variants[i].global, subject_.task.group->global);
      if (adds_work && !takes_more_work) continue;
      replayer_.listener.progress(i, variants.size(),
                                  fmt::format("trying {} {}", name_, flags_of(variants[i], settings_)));
      const Outcome& outcome = try_once(variants[i]);
      if (outcome.passed() || outcome.status == Status::kBuildFailed) continue;
      const std::vector<Variant> more = space_.second_chances(variants[i]);
      // The kernel has no guard, or none that can be checked.
      if (adds_work && more.empty() && settings_.tuned_macros.empty() &&
          (outcome.fault == Fault::kBadAccess || outcome.status == Status::kUnverified))
        takes_more_work = false;
      variants.insert(variants.begin() + i + 1, more.begin(), more.end());
    }
  }

  std::vector<Trial*> contenders() {
    std::vector<Trial*> field;
    for (Trial& trial : tuning_.trials) {
      if (trial.outcome.passed()) field.push_back(&trial);
    }
    return field;
  }

  // Returns false if one of them failed under repetition, which rejects it.
  bool time_together(const std::vector<Trial*>& field, uint64_t rounds) {
    std::vector<Variant> variants;
    variants.reserve(field.size());
    for (const Trial* trial : field) variants.push_back(trial->variant);
    const Observation timings =
        replayer_.measure(subject_.task.ref, variants, {rounds, 20 * rounds, 0, 0.05 * rounds});
    if (!timings.measurement) {
      field[timings.culprit]->outcome = timings.outcome;
      return false;
    }
    for (size_t i = 0; i < field.size(); ++i) {
      field[i]->time = estimate_median(timings.measurement->series[i].samples_ns);
      field[i]->dropped = false;
    }
    return true;
  }

  // Each heat doubles the samples of those that the last did not show to be slower than its best.
  Trial* race(std::vector<Trial*> field) {
    constexpr size_t kHeats = 4;
    for (size_t heat = 0; heat < kHeats && (heat == 0 || field.size() > 1); ++heat) {
      replayer_.listener.progress(
          heat, kHeats, fmt::format("racing {} of {}", count_of(field.size(), "configuration"), name_));
      if (!time_together(field, 3 << heat)) return nullptr;
      std::ranges::sort(field, {}, [](const Trial* trial) { return trial->time.median; });
      const MedianEstimate best = field[0]->time;
      for (Trial* trial : field) trial->dropped = trial->time.low > std::min(best.high, 1.25 * best.median);
      std::erase_if(field, [](const Trial* trial) { return trial->dropped; });
    }
    return field[0];
  }

  bool stays_in_bounds(Trial& trial) {
    const std::optional<Outcome> fault = trial.variant != Variant()
                                             ? new_bad_access(replayer_, subject_.task.ref, trial.variant)
                                             : std::nullopt;
    if (fault) trial.outcome = *fault;
    return !fault;
  }

  // On every snapshot of the kernel, but those whose sizes its work-group does not fit.
  bool passes_everywhere(Trial& trial) {
    const auto passes_on = [&](const LaunchRef& ref, const Outcome& original, bool may_not_fit) {
      Outcome outcome = try_on(ref, original, trial.variant);
      if (outcome.passed() || (outcome.status == Status::kSkipped && may_not_fit)) return true;
      outcome.reason = fmt::format("on launch {}: {}", ref.launch->number, outcome.reason);
      if (outcome.ran) replayer_.reset_worker();
      trial.outcome = outcome;
      return false;
    };
    const auto passes_on_selected = [&](const Result* other) {
      return passes_on(other->task.ref, other->outcome, other->task.group != subject_.task.group);
    };
    const auto passes_on_unselected = [&](const LaunchRef& ref) {
      constexpr double kPatienceSeconds = 60;
      const Outcome original =
          replayer_.try_out(ref, Variant(), settings_.timeout.value_or(kPatienceSeconds));
      return !original.passed() || passes_on(ref, original, true);
    };
    return std::ranges::all_of(verified_, passes_on_selected) &&
           std::ranges::all_of(unselected_, passes_on_unselected);
  }

  // The race's best time is partly luck, so the gain comes from a measurement of its own.
  bool confirm(Trial& trial, Findings& findings) {
    Observation timings =
        replayer_.benchmark(subject_.task.ref, {Variant(), trial.variant}, comparison_sampling(settings_, 3));
    if (!timings.measurement) {
      trial.outcome = timings.outcome;
      return false;
    }
    const Ratio ratio = interleaved_ratio(timings.measurement->series[0], timings.measurement->series[1]);
    const std::string flags = flags_of(trial.variant, settings_);
    if (ratio.speed() == Speed::kFaster && trial.variant != Variant()) {
      tuning_.winner = trial.variant;
      tuning_.conclusion = fmt::format("{} is {:.2f}x faster than the original", flags, 1 / ratio.value);
    } else {
      tuning_.conclusion = "no configuration is measurably faster than the original";
    }
    findings.benchmarks.push_back(
        {subject_.task, subject_.target, trial.variant, std::move(*timings.measurement), true, ratio});
    return true;
  }

  Replayer& replayer_;
  const std::vector<const Result*>& verified_;
  std::span<const LaunchRef> unselected_;
  const Result& subject_;
  const Settings& settings_;
  const std::string name_;
  const SearchSpace space_;
  Tuning tuning_;
};

}  // namespace

void check_tuned_macros(const format::Capture& capture, const Plan& plan, const Settings& settings) {
  for (const TunedMacro& macro : settings.tuned_macros) {
    const auto uses_it = [&](const Group& group) {
      if (group.snapshots.empty()) return false;
      const auto& [process, launch] = group.snapshots[0];
      const format::Program* program = process->program_of(process->kernel_of(*launch));
      return program != nullptr && program_mentions(capture, *program, {macro.name});
    };
    if (mentions(settings.source.text, macro.name) || std::ranges::any_of(plan.groups, uses_it)) continue;
    fail("--tune {}: the source of the selected kernels never mentions that macro", macro.name);
  }
}

void run_tuning(Replayer& replayer, std::span<const Result> results, const Plan& plan,
                const Settings& settings, Findings& findings) {
  std::map<KernelId, std::vector<const Result*>> by_kernel;
  for (const Result& result : results) {
    auto& verified = by_kernel[result.task.group->id()];
    if (result.outcome.passed()) verified.push_back(&result);
  }
  for (const auto& [kernel, verified] : by_kernel) {
    if (!verified.empty() && has_visible_effect(plan, *verified[0]->task.group)) {
      const auto others = plan.unselected.find(kernel);
      Tuner(replayer, verified,
            others != plan.unselected.end() ? others->second : std::span<const LaunchRef>(), settings)
          .tune(findings);
    } else {
      findings.unchecked.push_back(
          fmt::format("{} was not tuned: no snapshot both verifies and changes memory, so "
                      "a wrong configuration could not be told from a right one",
                      display_name(kernel.first)));
    }
  }
}

}  // namespace clc::replay
