#include "replay/experiments/safeguards.hpp"

#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"

namespace clc::replay {
namespace {

constexpr double kSecondsForChecker = 10;

class Safeguards {
 public:
  Safeguards(Replayer& replayer, LaunchRef launch, const Variant& variant)
      : replayer_(replayer),
        launch_(launch),
        variant_(variant),
        lessons_(replayer.lessons[kernel_id(*launch.process, launch.process->kernel_of(*launch.launch))]) {}

  // A pass if they stay in bounds, a bad access if not, and else why that is not known.
  Outcome check_bounds() const {
    if (replayer_.target.info.quirks().prints_faults) return {};
    if (replayer_.engine.checker() == nullptr) return {Status::kSkipped, "Oclgrind is not installed"};
    // With one axis, what is added lies in the last work-group. With more, a guard on one may idle that
    // group.
    const WorkSize& captured_global = launch_.launch->site->global;
    const bool needs_whole = captured_global.size() > 1 && exceeds(variant_.global, captured_global);
    Outcome changed = on_checker(variant_, needs_whole);
    if (changed.fault == Fault::kBadAccess && on_checker({}, needs_whole).fault == Fault::kBadAccess)
      return {Status::kSkipped, "the original has a bad access too; " + changed.reason};
    return changed.ran ? Outcome() : changed;
  }

  // Empty if the dropped work-items are seen to have nothing to do, on other data too.
  std::string doubt_of_dropped_work(double run_ns) const {
    Variant with_all_work = variant_;
    with_all_work.global.clear();
    bool is_shown = false;
    for (const Scramble how : kScrambles) {
      if (lessons_.fatal.contains(how)) continue;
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
      if (is_failure(saved.status)) lessons_.fatal.insert(how);
      if (!saved.passed()) continue;
      const Outcome less = run(variant_, false);
      if (!less.passed() && run(full, false).passed())
        return "with other data in its memory, it differs from the launch at its full size (" + less.reason +
               ")";
      is_shown |= less.passed();
    }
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
  Outcome on_checker(const Variant& variant, bool whole) const {
    bool& is_too_slow = whole ? lessons_.is_too_slow_whole : lessons_.is_too_slow_in_part;
    if (!is_too_slow) {
      const ScratchFolder unjudged;
      const Experiment check{.variants = {variant},
                             .timeout = kSecondsForChecker,
                             .checks = Checks{.only_outer_groups = !whole},
                             .result_to_save = unjudged.path()};
      Outcome outcome = replayer_.run(launch_, check, *replayer_.engine.checker()).outcome;
      is_too_slow = outcome.status == Status::kTimeout;
      if (!is_too_slow) return outcome;
    }
    return {Status::kTimeout, "it is too slow for Oclgrind"};
  }

  Replayer& replayer_;
  const LaunchRef launch_;
  const Variant& variant_;
  Replayer::Lessons& lessons_;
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
  if (outcome.status == Status::kMismatch && replayer.judges_by_capture() && !variant.arguments.empty()) {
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
  if (exceeds(captured_global, variant.global)) {
    if (const std::string doubt = safeguards.doubt_of_dropped_work(outcome.run_ns); !doubt.empty())
      return unverified(outcome, "it passes with the smaller global size, but " + doubt);
  }
  return outcome;
}

}  // namespace clc::replay
