#include "replay/plan/replayer.hpp"

#include "common/base/job.hpp"
#include "common/base/scratch_folder.hpp"

namespace clc::replay {

Experiment with_probes(const Variant& variant, const Target& device) {
  // A simulator is not to look for faults in the probes.
  return {.variant = variant,
          .checks = device.info.quirks().prints_faults ? std::optional(Checks()) : std::nullopt};
}

Observation Replayer::run(const Workload& workload, Experiment experiment, const Job& job,
                          const Target& device, const Receiver& receive) {
  const auto* const timing = std::get_if<Time>(&job);
  if (experiment.variant.new_source ||
      (timing != nullptr && std::ranges::any_of(timing->others, &Variant::new_source)))
    experiment.source = request.source;
  if (!experiment.timeout) experiment.timeout = request.timeout;
  experiment.rules.tolerance = request.rules.tolerance;
  experiment.rules.rules.insert(experiment.rules.rules.begin(), request.rules.rules.begin(),
                                request.rules.rules.end());
  experiment.memory.inputs = request.given.inputs;
  if (device.info.quirks().prints_faults && !experiment.checks && !workload.is_chain &&
      environment("OCLGRIND_UNINITIALIZED") == "1")
    experiment.memory.unwritten = unwritten_inputs(workload.front());
  Observation seen = engine.run(capture, workload, experiment, job, device, receive);
  for (const std::string& text : seen.notes) listener.note(text);
  return seen;
}

Observation Replayer::judge(const Workload& workload, const Experiment& experiment, const Target* standard,
                            Verify job) {
  if (standard == nullptr) return run(workload, experiment, job, target);
  const ScratchFolder result;
  const Evidence there = run(workload, {experiment.variant}, Keep{result.path()}, *standard).evidence;
  if (!there.passed()) {
    // What it does here still counts: a crash or a failed build needs nothing to compare with.
    Observation here = run(workload, experiment, Keep{.dump_folder = job.dump_folder}, target);
    if (here.evidence.ran)
      here.evidence = {.log = there.log, .caveats = {NoReferenceResult{standard->info.name, there.reason()}}};
    return here;
  }
  // A race may agree once by luck.
  constexpr int kRunsToPass = 3;
  job.expected = result.path();
  job.origin = standard->info.record;
  Observation here = run(workload, experiment, job, target);
  for (int runs = 1; runs < kRunsToPass && here.evidence.passed(); ++runs) {
    if (Observation again = run(workload, experiment, job, target);
        again.evidence.status() > here.evidence.status())
      here = std::move(again);
  }
  return here;
}

std::optional<Observation> Replayer::against_original(const Workload& workload, const Experiment& experiment,
                                                      const Variant& original, const ScratchFolder& result) {
  if (!run(workload, {original}, Keep{result.path()}, target).evidence.ran) return std::nullopt;
  return run(workload, experiment, Verify{.expected = result.path(), .witness = original}, target);
}

Observation Replayer::verify(const Workload& workload, const Experiment& experiment, const Verify& job) {
  Observation seen = run(workload, experiment, job, target);
  if (seen.evidence.status() == Status::kMismatch && seen.evidence.may_be_hosts_work &&
      differs_only_by_host(workload, experiment))
    seen.evidence.add(WrittenByHost());
  const auto* const allowed = seen.evidence.find<AllowedFor>();
  if (allowed == nullptr || !allowed->needs_foreign_bounds || !experiment.variant.changes_program() ||
      is_failure(seen.evidence.status()))
    return seen;
  // What the devices may differ by would hide a fault of the edit.
  for (const Variant& original : {Variant(), experiment.variant.with_captured_program()}) {
    std::optional<Observation> here = against_original(workload, experiment, original, ScratchFolder());
    if (!here) continue;
    if (here->evidence.status() != Status::kMismatch) break;
    here->evidence.add(UnlikeOriginalHere());
    return std::move(*here);
  }
  return seen;
}

bool Replayer::differs_only_by_host(const Workload& workload, const Experiment& experiment) {
  if (target.info.quirks().is_simulator) return false;
  const std::optional<Sanitizing> probed =
      run(workload, {}, Probe{.footprints = {workload.first}}, target).sanitizing;
  return probed && !probed->footprints.empty() &&
         run(workload, experiment,
             Verify{.looks_for_chance = false, .footprint = probed->footprints.front().second}, target)
             .evidence.passed();
}

Observation Replayer::judge_change(const Workload& workload, const Variant& variant, const Verify& job) {
  Observation seen = verify(workload, {variant}, job);
  const format::RecordedChain* const recorded = workload.is_chain ? workload.recorded() : nullptr;
  if (recorded == nullptr || variant == Variant() || !seen.evidence.ran ||
      is_failure(seen.evidence.status()) || (recorded->problem.empty() && workload.reaches_recorded_end()))
    return seen;
  const ScratchFolder original;
  std::optional<Observation> other = against_original(workload, {variant}, Variant(), original);
  // An original that is wrong here, or differs from run to run, is no standard.
  if (!other || other->evidence.status() != Status::kMismatch ||
      is_failure(run(workload, {}, Verify(), target).evidence.status()) ||
      !run(workload, {}, Verify{.expected = original.path(), .witness = Variant()}, target).evidence.passed())
    return seen;
  other->evidence.add(UnlikeOriginal());
  return std::move(*other);
}

Observation Replayer::measure(const Workload& workload, std::vector<Variant> variants, Time job) {
  const Experiment experiment{variants.back()};
  variants.pop_back();
  job.others = std::move(variants);
  job.cold = request.timing.cold;
  return run(workload, experiment, job, target);
}

const Target* Replayer::captured_device(const Workload& workload) const {
  const format::Device& captured = workload.process->device_of(workload.first_launch());
  const Target& nearest = nearest_device(engine.devices(), captured);
  return &nearest != &target && nearest.info.name == captured.name ? &nearest : nullptr;
}

std::vector<ArgumentEdit> Replayer::edits_of_values(LaunchRef launch, const Variant& variant) {
  const std::vector<TypedArgument> captured = types.arguments(*launch.process, *launch.launch);
  std::vector<ArgumentEdit> edits;
  for (const ArgumentEdit& edit : variant.arguments) {
    const auto [index, edited] = *edited_arguments(captured, std::span(&edit, 1)).begin();
    if (edited.bytes != captured[index].bytes) edits.push_back(edit);
  }
  return edits;
}

std::vector<Variant> Replayer::originals_of(LaunchRef launch, const Variant& variant) {
  const std::vector<TypedArgument> captured = types.arguments(*launch.process, *launch.launch);
  std::vector<Variant> originals(1);
  for (const ArgumentEdit& edit : variant.arguments) {
    if (edited_arguments(captured, std::span(&edit, 1)).begin()->second.kind == TypedArgument::Kind::kValue)
      originals[0].arguments.push_back(edit);
  }
  const Variant resized = variant.with_captured_program();
  if (resized != originals[0]) originals.push_back(resized);
  return originals;
}

std::vector<RegionSpan> Replayer::unwritten_inputs(LaunchRef launch) try {
  const format::Process& process = *launch.process;
  const format::ContentReader reader(process);
  return definitions(process).unwritten({types, reader, launch});
} catch (const format::Unreadable&) {
  return {};
}

}  // namespace clc::replay
