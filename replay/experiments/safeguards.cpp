#include "replay/experiments/safeguards.hpp"

#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"

namespace clc::replay {
namespace {

constexpr double kSecondsForChecker = 10;

class Safeguards {
 public:
  Safeguards(Replayer& replayer, LaunchRef launch, const Variant& variant)
      : replayer_(replayer), launch_(launch), variant_(variant) {}

  // A pass if they stay in bounds, a bad access if not, and else why that is not known.
  Outcome check_bounds() const {
    if (replayer_.target.info.quirks().prints_faults) return {};
    if (replayer_.engine.checker() == nullptr) return {Status::kSkipped, "Oclgrind is not installed"};
    Outcome changed = on_checker(variant_);
    if (changed.fault == Fault::kBadAccess && on_checker({}).fault == Fault::kBadAccess)
      return {Status::kSkipped, "the original has a bad access too; " + changed.reason};
    return changed.ran ? Outcome() : changed;
  }

  // Empty if the dropped work-items have nothing to do, whatever the memory holds.
  std::string doubt_of_dropped_work(double run_ns) const {
    Variant with_all_work = variant_;
    with_all_work.global.clear();
    bool is_shown = false;
    for (const Scramble how : {Scramble::kFloatsAndResults, Scramble::kEverything}) {
      const ScratchFolder full_result;
      const auto run = [&](const Variant& variant, bool saves) {
        Experiment experiment{.variants = {variant},
                              .timeout = 5 + 1e-7 * run_ns + 2e-8 * launch_.launch->timing.device_ns(),
                              .memory = {.scramble = how}};
        (saves ? experiment.result_to_save : experiment.result_to_expect) = full_result.path();
        return replayer_.run(launch_, std::move(experiment), replayer_.target).outcome;
      };
      Variant full{.arguments = edits_of_values()};
      Outcome saved = run(full, true);
      // The captured work-group may be too large for this device.
      if (saved.status == Status::kSkipped) saved = run(full = with_all_work, true);
      if (!saved.passed()) continue;
      const Outcome less = run(variant_, false);
      if (!less.passed() && run(full, false).passed())
        return "with other data in its memory, it differs from the launch at its full size (" + less.reason +
               ")";
      is_shown |= less.passed();
    }
    // Other data may have led it anywhere in its worker.
    if (!is_shown) replayer_.reset_worker();
    return is_shown ? "" : "no other data could be found on which the dropped work would show";
  }

  // Those that give an argument another value than it was captured with.
  std::vector<ArgumentEdit> edits_of_values() const {
    const std::vector<TypedArgument> captured = replayer_.types.arguments(*launch_.process, *launch_.launch);
    std::vector<ArgumentEdit> edits;
    for (const ArgumentEdit& edit : variant_.arguments) {
      const auto [index, edited] = *edited_arguments(captured, std::span(&edit, 1)).begin();
      if (edited.bytes != captured[index].bytes) edits.push_back(edit);
    }
    return edits;
  }

 private:
  // What is added lies in the last work-group, and every group has the same local memory.
  Outcome on_checker(const Variant& variant) const {
    const KernelId kernel = kernel_id(*launch_.process, launch_.process->kernel_of(*launch_.launch));
    if (replayer_.too_slow_for_checker.contains(kernel))
      return {Status::kTimeout, "it is too slow for Oclgrind"};
    const ScratchFolder unjudged;
    const Outcome outcome = replayer_
                                .run(launch_,
                                     {.variants = {variant},
                                      .timeout = kSecondsForChecker,
                                      .checks = Checks{.only_outer_groups = true},
                                      .result_to_save = unjudged.path()},
                                     *replayer_.engine.checker())
                                .outcome;
    if (outcome.status != Status::kTimeout) return outcome;
    replayer_.too_slow_for_checker.insert(kernel);
    return on_checker(variant);
  }

  Replayer& replayer_;
  const LaunchRef launch_;
  const Variant& variant_;
};

Outcome unverified(Outcome outcome, std::string reason) {
  outcome.status = Status::kUnverified;
  outcome.reason = std::move(reason);
  return outcome;
}

}  // namespace

std::optional<Outcome> new_bad_access(Replayer& replayer, LaunchRef launch, const Variant& variant) {
  const Outcome bounds = Safeguards(replayer, launch, variant).check_bounds();
  return bounds.fault == Fault::kBadAccess ? std::optional(bounds) : std::nullopt;
}

Outcome with_safeguards(Replayer& replayer, LaunchRef launch, const Variant& variant,
                        const std::function<Outcome()>& verify) {
  const WorkSize& captured_global = launch.launch->site->global;
  const Safeguards safeguards(replayer, launch, variant);
  const bool adds_work = exceeds(variant.global, captured_global);
  // First, so that the device never runs what writes out of bounds.
  Outcome bounds = adds_work || !variant.arguments.empty() ? safeguards.check_bounds() : Outcome();
  if (bounds.fault == Fault::kBadAccess) return bounds;

  Outcome outcome = verify();
  if (outcome.status == Status::kMismatch && replayer.reference == nullptr && !variant.arguments.empty()) {
    if (const auto edits = safeguards.edits_of_values(); !edits.empty()) {
      return unverified(
          outcome,
          fmt::format("the result differs, as it may with another {}; --reference DEVICE can verify it ({})",
                      edits[0].name, outcome.reason));
    }
  }
  if (!outcome.passed()) return outcome;
  if (adds_work && !bounds.passed())
    return unverified(outcome,
                      "it passes, but the added work-items may reach out of bounds: " + bounds.reason);
  // A reference drops the same work.
  if (exceeds(captured_global, variant.global) && replayer.reference == nullptr) {
    if (const std::string doubt = safeguards.doubt_of_dropped_work(outcome.run_ns); !doubt.empty())
      return unverified(outcome, "it passes with the smaller global size, but " + doubt);
  }
  return outcome;
}

}  // namespace clc::replay
