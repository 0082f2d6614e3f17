#include "replay/experiments/survey.hpp"

#include "common/base/text.hpp"
#include "replay/experiments/benchmark.hpp"
#include "replay/experiments/explain/explain.hpp"
#include "replay/experiments/tuning.hpp"

namespace clc::replay {
namespace {

// Verifies one device's launches.
class Verifier {
 public:
  Verifier(Replayer& replayer, const format::Capture& capture, const Plan& plan, const Settings& settings,
           bool several_devices)
      : replayer_(replayer),
        capture_(capture),
        plan_(plan),
        settings_(settings),
        several_devices_(several_devices) {}

  Outcome verify(const Task& task) {
    Outcome outcome = replayer_.verify(task.ref, settings_.change, dump_folder(task.ref));
    if (outcome.status == Status::kMismatch && may_follow_group_size(task)) {
      outcome.reason += "; the driver chose the work-group size, which the kernel may depend on: try --local";
    }
    const format::Program* program =
        task.ref.process->program_of(task.ref.process->kernel_of(*task.ref.launch));
    if (outcome.status == Status::kMismatch && program != nullptr &&
        !program->portable().build.header_problem.empty())
      outcome.reason += "; headers may be missing: " + program->portable().build.header_problem;
    if (!settings_.changes_launches()) return outcome;
    if (outcome.status == Status::kMismatch && !settings_.has_other_inputs &&
        replayer_.verify(task.ref, {}).status == Status::kMismatch) {
      outcome.reason += "; the original mismatches on this device too";
    }
    if (outcome.passed() && replayer_.judges_by_capture() && !shows_effect(*task.group)) {
      outcome.status = Status::kUnverified;
      outcome.reason =
          "no selected snapshot of this kernel changes memory, so an empty kernel would pass too";
    }
    return outcome;
  }

 private:
  bool may_follow_group_size(const Task& task) const {
    const format::Device& captured = task.ref.process->device_of(*task.ref.launch);
    const DeviceInfo& here = replayer_.target.info;
    const bool may_choose_anew =
        captured.name != here.name || captured.driver != here.driver || replayer_.reference != nullptr;
    const bool driver_chose =
        settings_.change.driver_picks_local ||
        (task.group->local.empty() && settings_.change.local.empty() && may_choose_anew);
    const format::Program* program =
        task.ref.process->program_of(task.ref.process->kernel_of(*task.ref.launch));
    if (!driver_chose || program == nullptr) return false;
    return program->portable().build.origin == format::Origin::Il ||
           program_mentions(capture_, *program,
                            {"get_local_size", "get_local_id", "get_group_id", "get_num_groups", "barrier"});
  }

  bool shows_effect(const Group& group) {
    const auto [entry, is_new] = effects_.try_emplace(&group);
    if (is_new) entry->second = has_visible_effect(plan_, group);
    return entry->second;
  }

  fs::path dump_folder(const LaunchRef& ref) const {
    fs::path folder = settings_.dump_folder;
    if (folder.empty()) return folder;
    if (plan_.several_processes) folder /= fmt::format("p{}", ref.process->number);
    if (several_devices_) folder /= fmt::format("d{}", replayer_.target.index);
    return folder / std::to_string(ref.launch->number);
  }

  Replayer& replayer_;
  const format::Capture& capture_;
  const Plan& plan_;
  const Settings& settings_;
  bool several_devices_;
  std::map<const Group*, bool> effects_;
};

}  // namespace

Findings Survey::run(Engine& engine, Listener& listener) const {
  Findings findings{.reference = reference};
  for (const auto& [target, tasks] : assignments) {
    findings.targets.push_back(target);
    Replayer replayer(engine, capture, *target, settings, listener);
    replayer.reference = reference;
    Verifier verifier(replayer, capture, plan, settings, repeats_launches);
    for (size_t i = 0; i < tasks.size(); ++i) {
      listener.progress(
          i, tasks.size(),
          fmt::format("verifying {} on {}", display_name(tasks[i].group->kernel), target->info.name));
      findings.results.push_back({tasks[i], target, verifier.verify(tasks[i])});
    }
    const std::span results = std::span(findings.results).last(tasks.size());
    if (settings.explain) explain_failures(replayer, results);
    if (settings.tunes()) {
      run_tuning(replayer, results, plan, settings, findings);
    } else if (!settings.no_bench) {
      run_benchmarks(replayer, results, settings, baseline, findings);
    }
    if (!keeps_workers) replayer.reset_worker();
  }
  for (Benchmark& benchmark : findings.benchmarks) {
    const std::optional<Ratio>& gated = baseline ? benchmark.to_baseline : benchmark.to_original;
    if (settings.max_slowdown && gated) benchmark.too_slow = gated->is_slower_by(*settings.max_slowdown);
  }
  add_losses(capture, plan.gaps, settings, findings.unchecked);
  return findings;
}

}  // namespace clc::replay
