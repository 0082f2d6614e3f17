#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "format/write/capture_folder.hpp"
#include "replay/benchmark.hpp"
#include "replay/commands.hpp"
#include "replay/console.hpp"
#include "replay/report.hpp"
#include "replay/tuning.hpp"

namespace clc::replay {
namespace {

struct Assignment {
  const Target* target = nullptr;
  std::vector<Task> tasks;
};

std::vector<Assignment> assign_devices(const Plan& plan, const Devices& devices, const Options& options) {
  std::vector<Assignment> assignments;
  for (const Target* target : devices.select(options.devices)) assignments.push_back({target, plan.tasks});
  if (!assignments.empty()) return assignments;
  for (const Task& task : plan.tasks) {
    const format::Device& captured = task.ref.process->device_of(*task.ref.launch);
    const Target& target = devices.nearest_to(captured);
    if (target.info.name != captured.name) {
      note(fmt::format("the captured device, {}, is not here; using {}", captured.name, target.info.name));
    }
    const auto found = std::ranges::find(assignments, &target, &Assignment::target);
    (found != assignments.end() ? *found : assignments.emplace_back(Assignment{&target}))
        .tasks.push_back(task);
  }
  return assignments;
}

// Verifies one device's launches.
class Verifier {
 public:
  Verifier(Replayer& replayer, const Plan& plan, const Options& options, bool several_devices)
      : replayer_(replayer), plan_(plan), options_(options), several_devices_(several_devices) {}

  Outcome verify(const Task& task) {
    Outcome outcome = replayer_.verify(task.ref, options_.change, dump_folder(task.ref));
    if (!options_.changes_launches()) return outcome;
    if (outcome.status == Status::kMismatch && replayer_.verify(task.ref, {}).status == Status::kMismatch) {
      outcome.reason += "; the original mismatches on this device too";
    }
    if (outcome.passed() && !shows_effect(*task.group)) {
      outcome.status = Status::kUnverified;
      outcome.reason =
          "no selected snapshot of this kernel changes memory, so an empty kernel would pass too";
    }
    return outcome;
  }

 private:
  bool shows_effect(const Group& group) {
    const auto [entry, is_new] = effects_.try_emplace(&group);
    if (is_new) entry->second = has_visible_effect(plan_, group);
    return entry->second;
  }

  fs::path dump_folder(const LaunchRef& ref) const {
    fs::path folder = options_.dump_folder;
    if (folder.empty()) return folder;
    if (plan_.several_processes) folder /= fmt::format("p{}", ref.process->number);
    if (several_devices_) folder /= fmt::format("d{}", replayer_.target().index);
    return folder / std::to_string(ref.launch->number);
  }

  Replayer& replayer_;
  const Plan& plan_;
  const Options& options_;
  bool several_devices_;
  std::map<const Group*, bool> effects_;
};

Findings replay_on(const std::vector<Assignment>& assignments, const Plan& plan, const Options& options,
                   const std::optional<Baseline>& baseline) {
  Findings findings;
  for (const auto& [target, tasks] : assignments) {
    findings.targets.push_back(target);
    Replayer replayer(*target, options);
    Verifier verifier(replayer, plan, options, assignments.size() > 1 && !options.devices.empty());
    for (size_t i = 0; i < tasks.size(); ++i) {
      show_progress(i, tasks.size(),
                    fmt::format("verifying {} on {}", demangle(tasks[i].group->kernel), target->info.name));
      findings.results.push_back({tasks[i], target, verifier.verify(tasks[i])});
    }
    const std::span results = std::span(findings.results).last(tasks.size());
    if (options.tunes()) {
      run_tuning(replayer, results, plan, options, findings);
    } else if (!options.no_bench) {
      run_benchmarks(replayer, results, options, baseline, findings);
    }
    target->worker->stop();
  }
  return findings;
}

// No result can tell of snapshots that were chosen and lost, or of launches missing from the journal.
void add_losses(const format::Capture& capture, const Plan& plan, const Options& options,
                Findings& findings) {
  if (options.shard && options.shard->index > 0) return;
  for (const Gap& gap : plan.gaps) {
    if (!gap.was_chosen) continue;
    findings.unchecked.push_back(fmt::format("{} chosen for a snapshot, with none stored: {}",
                                             count_of(gap.launches, "launch"), gap.reason));
  }
  for (const auto& process : capture.processes()) {
    if (options.process && *options.process != process->number) continue;
    if (process->ending == format::Ending::kStopped) {
      findings.unchecked.push_back(
          fmt::format("process {} ran on after its capture had stopped", process->number));
    }
    for (const format::Damage& damage : process->damage) {
      findings.unchecked.push_back(fmt::format(
          "process {} is damaged: {}; clinspect check names the launches", process->number, damage.what));
    }
  }
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail("cannot create {}: {}", folder.string(), error.message());
}

fs::path results_file(const Options& options) {
  const Shard shard = options.shard.value_or(Shard());
  return options.results_folder / fmt::format("shard-{}-of-{}.json", shard.index, shard.count);
}

}  // namespace

int replay_capture(Options options) {
  format::require_outside(options.dump_folder, options.capture);
  format::require_outside(options.results_folder, options.capture);

  create_folder(options.results_folder);
  // Emptied first, so that if this shard dies, an earlier run's file cannot stand in for it.
  if (!options.results_folder.empty()) write_file(results_file(options), "");

  const format::Capture capture(options.capture);
  options.worker.capture = &capture;
  for (const std::string& warning : capture.warnings()) note(warning);
  const Plan plan(capture, options);
  check_tuned_macros(capture, plan, options);
  std::optional<Baseline> baseline;
  if (!options.baseline.empty()) baseline.emplace(options.baseline, options.worker.cold);

  const Devices devices(options.worker);
  const std::vector<Assignment> assignments = assign_devices(plan, devices, options);
  create_folder(options.dump_folder);

  Findings findings = replay_on(assignments, plan, options, baseline);
  add_losses(capture, plan, options, findings);
  const Json report = make_report(plan, options, findings);
  clear_progress();
  if (options.results_folder.empty()) return print_report(report, options.json);
  write_file(results_file(options), json_text(report) + "\n");
  note(fmt::format("wrote {}; for the verdict: clreplay --merge {}", results_file(options).string(),
                   shell_quote(options.results_folder.string())));
  return 0;
}

}  // namespace clc::replay
