#include "replay/experiments/chains.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "replay/experiments/kernel_selection.hpp"

namespace clc::replay {
namespace {

class ChainTrial {
 public:
  ChainTrial(Replayer& replayer, const ChainPlan& plan, const ChainSpan& span)
      : replayer_(replayer), span_(span), chaining_{span.last, plan.changed_kernels} {}

  ChainResult run() {
    Observation seen = observe({.variants = {change_}}, replayer_.target);
    if (seen.outcome.status != Status::kBuildFailed) replayer_.listener.output(seen.output);
    ChainResult result{span_, &replayer_.target, std::move(seen.outcome)};
    if (result.outcome.status == Status::kMismatch) find_beginning(result.outcome);
    if (result.outcome.ran && !replayer_.settings.no_bench) measure(result);
    return result;
  }

 private:
  Observation observe(Experiment experiment, const Target& device, bool traces = false) {
    experiment.chain = chaining_;
    experiment.chain->traces = traces;
    return replayer_.run({span_.process, &span_.first_launch()}, std::move(experiment), device);
  }

  std::vector<ChainPoint> trace(const Variant& variant, const Target& device) {
    return observe({.variants = {variant}}, device, true).outcome.chain.trace;
  }

  // Returns whether they part.
  static bool note_parting(const std::vector<ChainPoint>& one, const std::vector<ChainPoint>& other,
                           const std::string& how, Outcome& outcome) {
    const auto [point, counterpart] =
        std::ranges::mismatch(one, other, {}, &ChainPoint::state, &ChainPoint::state);
    if (point == one.end() || counterpart == other.end()) return false;
    if (!outcome.chain.first_difference)
      outcome.chain.first_difference = {point->launch, point->kernel, point->argument, how};
    return true;
  }

  // A snapshot shows it by itself. Otherwise it takes a second run to hold this one against.
  void find_beginning(Outcome& outcome) {
    const Target& here = replayer_.target;
    const std::vector<ChainPoint> own = trace(change_, here);
    outcome.disagrees_with_itself =
        note_parting(own, trace(change_, here), "it differs from run to run", outcome);
    if (outcome.disagrees_with_itself) outcome.reason += "; the chain disagrees with itself from run to run";
    if (change_ != Variant() && observe({}, here).outcome.status == Status::kMismatch)
      outcome.reason += "; the original mismatches on this device too";
    if (outcome.chain.first_difference) return;
    if (change_ != Variant() &&
        note_parting(own, trace({}, here), "its bits differ from the original's", outcome))
      return;
    const format::Device& captured = span_.process->device_of(span_.first_launch());
    const Target& there = nearest_device(replayer_.engine.devices(), captured);
    if (&there != &here && there.info.name == captured.name)
      note_parting(own, trace({}, there), "its bits differ from those on the captured device", outcome);
  }

  void measure(ChainResult& result) {
    constexpr Sampling kUsual{.min_rounds = 6, .max_rounds = 200, .max_seconds = 1};
    const Settings& settings = replayer_.settings;
    Experiment experiment{.sampling = settings.repeat ? Sampling::exactly(*settings.repeat) : kUsual};
    if (change_ != Variant()) experiment.variants.push_back(change_);
    // The limit is for one kernel, and here all of them run in one go.
    experiment.timeout =
        20e-9 * result.outcome.run_ns +
        settings.timeout.value_or(default_timeout({span_.process, &span_.first_launch()}, replayer_.target));
    Observation seen = observe(std::move(experiment), replayer_.target);
    result.measurement = std::move(seen.measurement);
    if (result.measurement) return;
    replayer_.listener.note("the chain could not be timed: " + seen.outcome.reason);
    if (!result.outcome.passed() || !is_failure(seen.outcome.status)) return;
    result.outcome.status = seen.outcome.status;
    result.outcome.reason = "it passes once, but as it was timed: " + seen.outcome.reason;
  }

  Replayer& replayer_;
  const ChainSpan& span_;
  const Chaining chaining_;
  const Variant& change_ = replayer_.settings.change;
};

}  // namespace

ChainPlan::ChainPlan(const format::Capture& capture, const Settings& settings, Listener& listener) {
  if ((!settings.kernel.empty() || !settings.program.empty()) && !settings.changes_launches())
    fail(
        "a chain runs every kernel, so {} only says which of them --source, --options or --local "
        "change",
        settings.kernel.empty() ? "--program" : "--kernel");
  changed_kernels = selected_kernels(capture, settings, listener);
  const format::Process* only = settings.process ? &capture.process(*settings.process) : nullptr;
  GapTally tally(gaps);
  for (const auto& process : capture.processes()) {
    if (only != nullptr && only != process.get()) continue;
    const std::vector<ChainSpan> own = chain_spans(*process, settings.launches);
    spans.insert(spans.end(), own.begin(), own.end());
    for (const format::Launch& launch : process->launches) {
      if (!settings.launches.contains(launch.number)) continue;
      ++launches;
      snapshots += launch.snapshot != nullptr ? 1 : 0;
      if (can_be_chained(*process, launch)) continue;
      if (!settings.launches.is_everything() && !own.empty())
        fail("these launches cannot be chained: launch {} has no snapshot: {}", launch.number,
             process->why_no_snapshot(launch));
      tally.add(*process, launch);
    }
  }
  if (launches == 0) fail("no launch is selected; clinspect launches lists them");
  if (spans.empty())
    fail("nothing to chain: no snapshot among {}: {}", count_of(launches, "launch"), gaps[0].reason);
  for (const ChainSpan& span : spans) {
    const format::RecordedChain* chain = span.recorded();
    if (chain != nullptr && !chain->problem.empty() && span.process->place_after(span.last) >= chain->end)
      losses.push_back(
          fmt::format("the chain up to launch {} lacks final memory: {}", span.last, chain->problem));
  }
  const auto is_changed = [&](const ChainSpan& span) {
    for (uint64_t number = span.first; number <= span.last; ++number) {
      if (changed_kernels.contains(
              kernel_id(*span.process, span.process->kernel_of(*span.process->find_launch(number)))))
        return true;
    }
    return false;
  };
  if (std::ranges::none_of(spans, is_changed))
    fail("the chained launches have no kernel that the edit applies to");
}

bool has_recorded_chains(const format::Capture& capture) {
  return std::ranges::any_of(capture.processes(),
                             [](const auto& process) { return !process->links.reaches.empty(); });
}

ChainResult replay_chain(Replayer& replayer, const ChainPlan& plan, const ChainSpan& span) {
  return ChainTrial(replayer, plan, span).run();
}

}  // namespace clc::replay
