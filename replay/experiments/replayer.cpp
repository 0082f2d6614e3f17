#include "replay/experiments/replayer.hpp"

#include <algorithm>

#include "common/base/job.hpp"
#include "common/base/scratch_folder.hpp"
#include "replay/experiments/operation_counts.hpp"
#include "replay/experiments/safeguards.hpp"

namespace clc::replay {

Observation Replayer::run(LaunchRef launch, Experiment experiment, const Target& device) {
  if (std::ranges::any_of(experiment.variants, &Variant::new_source)) experiment.source = settings.source;
  if (!experiment.timeout) experiment.timeout = settings.timeout;
  experiment.rules.tolerance = settings.rules.tolerance;
  experiment.rules.rules.insert(experiment.rules.rules.begin(), settings.rules.rules.begin(),
                                settings.rules.rules.end());
  experiment.cold = settings.cold;
  experiment.memory.inputs = settings.inputs;
  if (device.info.quirks().prints_faults && !experiment.checks && !experiment.chain &&
      environment("OCLGRIND_UNINITIALIZED") == "1")
    experiment.memory.unwritten = unwritten_inputs(launch);
  Observation seen = engine.run(capture, launch, experiment, device);
  for (const std::string& text : seen.notes) listener.note(text);
  return seen;
}

Observation Replayer::judge(LaunchRef launch, Experiment experiment, const Target* standard) {
  if (standard == nullptr) return run(launch, std::move(experiment), target);
  const ScratchFolder result;
  const Outcome there =
      run(launch, {.variants = experiment.variants, .result_to_save = result.path()}, *standard).outcome;
  if (!there.passed()) {
    // What it does here still counts: a crash or a failed build needs nothing to compare with.
    experiment.result_to_save = result.path();
    Observation here = run(launch, experiment, target);
    if (here.outcome.passed() || here.outcome.status == Status::kUnverified) {
      here.outcome = {Status::kUnverified,
                      fmt::format("the reference, {}, gave no result: {}", standard->info.name, there.reason),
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

Observation Replayer::judge_as_set(LaunchRef launch, Experiment experiment) {
  if (reference != nullptr || judges_by_capture()) return judge(launch, std::move(experiment), reference);
  const ScratchFolder unjudged;
  if (settings.expected.empty()) experiment.result_to_save = unjudged.path();
  experiment.result_to_expect = settings.expected;
  experiment.expected_arguments = settings.expected_arguments;
  Observation seen = run(launch, std::move(experiment), target);
  if (settings.expected.empty() && seen.outcome.ran && !is_failure(seen.outcome.status)) {
    seen.outcome.status = Status::kUnverified;
    seen.outcome.reason = "it ran with other inputs, and nothing says what to expect of them";
  }
  return seen;
}

std::vector<RegionSpan> Replayer::unwritten_inputs(LaunchRef launch) try {
  const format::Process& process = *launch.process;
  const format::ContentReader reader(process);
  return definitions_.try_emplace(&process, process).first->second.unwritten({types, reader, launch});
} catch (const format::Unreadable&) {
  return {};
}

Outcome Replayer::verify(LaunchRef launch, const Variant& variant, const fs::path& dump_folder) {
  return with_safeguards(*this, launch, variant, [&] {
    Observation seen = judge_as_set(launch, {.variants = {variant}, .dump_folder = dump_folder});
    // A failed build's output would only repeat its log.
    if (seen.outcome.status != Status::kBuildFailed) listener.output(seen.output);
    return std::move(seen.outcome);
  });
}

Outcome Replayer::try_out(LaunchRef launch, const Variant& variant, double timeout) {
  const double limit = settings.timeout.value_or(default_timeout(launch, target));
  return with_safeguards(*this, launch, variant, [&] {
    return run(launch, {.variants = {variant}, .timeout = std::min(timeout, limit)}, target).outcome;
  });
}

Observation Replayer::benchmark(LaunchRef launch, const std::vector<Variant>& variants,
                                const Sampling& sampling) {
  Observation seen =
      run(launch, {.variants = variants, .sampling = sampling, .counters = settings.counters}, target);
  if (!seen.measurement || !settings.counters) return seen;
  const std::vector<std::vector<Counter>> counts = operation_counts(*this, launch, variants);
  for (size_t index = 0; index < variants.size(); ++index)
    std::ranges::copy(counts[index], std::back_inserter(seen.measurement->series[index].counters));
  return seen;
}

Observation Replayer::measure(LaunchRef launch, std::vector<Variant> variants, const Sampling& sampling) {
  return run(launch, {.variants = std::move(variants), .sampling = sampling}, target);
}

}  // namespace clc::replay
