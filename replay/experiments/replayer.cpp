#include "replay/experiments/replayer.hpp"

#include <algorithm>

namespace clc::replay {

Observation Replayer::run(LaunchRef launch, Experiment experiment) {
  if (std::ranges::any_of(experiment.variants, &Variant::new_source)) experiment.source = settings_.source;
  if (!experiment.timeout) experiment.timeout = settings_.timeout;
  experiment.tolerance = settings_.tolerance;
  experiment.cold = settings_.cold;
  Observation seen = engine_.run(capture_, launch, experiment, target);
  for (const std::string& text : seen.notes) listener.note(text);
  return seen;
}

Outcome Replayer::verify(LaunchRef launch, const Variant& variant, const fs::path& dump_folder) {
  Observation seen = run(launch, {.variants = {variant}, .dump_folder = dump_folder});
  // A failed build's output would only repeat its log.
  if (seen.outcome.status != Status::kBuildFailed) listener.output(seen.output);
  return std::move(seen.outcome);
}

Outcome Replayer::try_out(LaunchRef launch, const Variant& variant, double timeout) {
  const double limit = settings_.timeout.value_or(default_timeout(launch, target));
  return run(launch, {.variants = {variant}, .timeout = std::min(timeout, limit)}).outcome;
}

Observation Replayer::measure(LaunchRef launch, std::vector<Variant> variants, const Sampling& sampling) {
  return run(launch, {.variants = std::move(variants), .sampling = sampling});
}

}  // namespace clc::replay
