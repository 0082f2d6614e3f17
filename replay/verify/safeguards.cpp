#include "replay/verify/safeguards.hpp"

#include "common/base/scratch_folder.hpp"
#include "replay/verify/changed_faults.hpp"
#include "replay/verify/old_contents.hpp"

namespace clc::replay {
namespace {

class Safeguards {
 public:
  Safeguards(Replayer& replayer, LaunchRef launch, const Variant& variant)
      : replayer_(replayer),
        launch_(launch),
        variant_(variant),
        lessons_(replayer.lessons[kernel_id(launch)]) {}

  uint64_t number() const { return launch_.launch->number; }
  const WorkSize& captured_global() const { return launch_.launch->site->global; }

  FaultChange check_bounds() const {
    return faults_added_by(replayer_, launch_, variant_, {.only_bounds = true});
  }

  // None if the dropped work-items are seen to have nothing to do, on other data too.
  std::optional<DroppedWork> doubt_of_dropped_work(double run_ns) const {
    Variant with_all_work = variant_;
    with_all_work.global.clear();
    bool is_shown = false;
    for (const Scramble how : kScrambles) {
      if (lessons_.fatal.contains(how)) continue;
      const ScratchFolder full_result;
      const auto run = [&](const Variant& variant, bool saves) {
        const Experiment experiment{.variant = variant,
                                    .timeout = 5 + 1e-7 * run_ns + 2e-8 * launch_.launch->timing.device_ns(),
                                    .memory = {.scramble = how}};
        const Job job = saves ? Job(Keep{full_result.path()}) : Verify{full_result.path()};
        return replayer_.run(launch_, experiment, job, replayer_.target).evidence;
      };
      Variant full{.arguments = edits_of_values()};
      Evidence saved = run(full, true);
      // The captured work-group may be too large for this device.
      if (saved.status() == Status::kSkipped) saved = run(full = with_all_work, true);
      if (is_failure(saved.status())) lessons_.fatal.insert(how);
      if (!saved.passed()) continue;
      const Evidence less = run(variant_, false);
      if (!less.passed() && run(full, false).passed()) return DroppedWork{less.reason()};
      is_shown |= less.passed();
    }
    return is_shown ? std::nullopt : std::optional(DroppedWork());
  }

  std::vector<ArgumentEdit> edits_of_values() const { return replayer_.edits_of_values(launch_, variant_); }

 private:
  Replayer& replayer_;
  const LaunchRef launch_;
  const Variant& variant_;
  Replayer::Lessons& lessons_;
};

Evidence with_size_checks(Replayer& replayer, const Workload& workload, Samples& samples,
                          const Variant& variant, const std::function<Evidence()>& verify) {
  if (samples.launches.empty()) return verify().add(NoSamples());
  std::vector<Safeguards> guards;
  guards.reserve(samples.launches.size());
  for (const LaunchRef launch : samples.launches) guards.emplace_back(samples.replayer(), launch, variant);

  // First, so that the device never runs what writes out of bounds.
  std::optional<BoundsUnknown> unknown;
  for (const Safeguards& guard : guards) {
    const bool adds_work = exceeds(variant.global, guard.captured_global());
    const FaultChange bounds = adds_work || !variant.arguments.empty() ? guard.check_bounds() : FaultChange();
    if (!bounds.added.empty()) {
      Evidence fault = Evidence().add(NewFaults{bounds.added});
      return workload.is_chain ? fault.add(InLaunch{guard.number()}) : fault;
    }
    if (adds_work && !bounds.kept.empty()) unknown = {"the original has a bad access too"};
    if (adds_work && !bounds.row.unchecked.empty()) unknown = {bounds.row.unchecked.front().reason};
  }
  Evidence evidence = verify();
  if (unknown) evidence.add(*unknown);
  for (const Safeguards& guard : guards) {
    if (const auto edits = guard.edits_of_values(); !edits.empty() && replayer.judges_by_capture())
      evidence.add(OtherArgument{edits[0].name});
    if (!evidence.passed() || !exceeds(guard.captured_global(), variant.global)) continue;
    if (const auto doubt = guard.doubt_of_dropped_work(evidence.run_ns)) evidence.add(*doubt);
  }
  return evidence;
}

}  // namespace

Evidence with_safeguards(Replayer& replayer, const Workload& workload, const Variant& variant,
                         const std::function<Evidence()>& verify) {
  if (variant == Variant()) return verify();
  std::optional<Samples> samples;
  Evidence evidence =
      variant.global.empty() && variant.arguments.empty()
          ? verify()
          : with_size_checks(replayer, workload, samples.emplace(replayer, workload), variant, verify);
  if (!evidence.passed()) return evidence;
  if (!samples) samples.emplace(replayer, workload);
  return use_of_old_contents(replayer, workload, *samples, variant, evidence.run_ns).value_or(evidence);
}

}  // namespace clc::replay
