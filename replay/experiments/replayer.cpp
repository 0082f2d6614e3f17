#include "replay/experiments/replayer.hpp"

#include <algorithm>

#include "common/base/scratch_folder.hpp"

namespace clc::replay {

Observation Replayer::run(LaunchRef launch, Experiment experiment, const Target& device) {
  if (std::ranges::any_of(experiment.variants, &Variant::new_source)) experiment.source = settings_.source;
  if (!experiment.timeout) experiment.timeout = settings_.timeout;
  experiment.rules = settings_.rules;
  experiment.cold = settings_.cold;
  Observation seen = engine_.run(capture_, launch, experiment, device);
  for (const std::string& text : seen.notes) listener.note(text);
  return seen;
}

Observation Replayer::verify_by_reference(LaunchRef launch, Experiment experiment) {
  const ScratchFolder result;
  const Outcome there =
      run(launch, {.variants = experiment.variants, .result_to_save = result.path()}, *reference).outcome;
  if (!there.passed()) {
    // What it does here still counts: a crash or a failed build needs nothing to compare with.
    experiment.result_to_save = result.path();
    Observation here = run(launch, experiment, target);
    if (here.outcome.passed() || here.outcome.status == Status::kUnverified) {
      here.outcome = {
          Status::kUnverified,
          fmt::format("the reference, {}, gave no result: {}", reference->info.name, there.reason),
          there.log};
    }
    return here;
  }
  // A race may agree once by luck.
  constexpr int kRunsToPass = 3;
  experiment.result_to_expect = result.path();
  Observation here = run(launch, experiment, target);
  for (int runs = 1; runs < kRunsToPass && here.outcome.passed(); ++runs) {
    if (Observation again = run(launch, experiment, target); again.outcome.status > here.outcome.status)
      here = std::move(again);
  }
  return here;
}

Outcome Replayer::verify(LaunchRef launch, const Variant& variant, const fs::path& dump_folder) {
  const Experiment experiment{.variants = {variant}, .dump_folder = dump_folder};
  Observation seen =
      reference != nullptr ? verify_by_reference(launch, experiment) : run(launch, experiment, target);
  // A failed build's output would only repeat its log.
  if (seen.outcome.status != Status::kBuildFailed) listener.output(seen.output);
  return std::move(seen.outcome);
}

Outcome Replayer::try_out(LaunchRef launch, const Variant& variant, double timeout) {
  const double limit = settings_.timeout.value_or(default_timeout(launch, target));
  return run(launch, {.variants = {variant}, .timeout = std::min(timeout, limit)}, target).outcome;
}

Observation Replayer::measure(LaunchRef launch, std::vector<Variant> variants, const Sampling& sampling) {
  return run(launch, {.variants = std::move(variants), .sampling = sampling}, target);
}

}  // namespace clc::replay
