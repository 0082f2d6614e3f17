#include "replay/cli/commands.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "format/write/capture_folder.hpp"
#include "launch/capture_id.hpp"
#include "replay/cli/console.hpp"
#include "replay/cli/reduce.hpp"
#include "replay/experiments/device_choice.hpp"
#include "replay/experiments/survey.hpp"
#include "replay/experiments/tuning.hpp"
#include "replay/report/report_json.hpp"
#include "replay/report/report_text.hpp"
#include "replay/report/saved_reports.hpp"

namespace clc::replay {
namespace {

// For all of --device.
std::vector<const Target*> named_devices(std::span<const Target> devices, const Options& options,
                                         Console& console) {
  std::vector<const Target*> named;
  for (const std::string& spec : options.devices) {
    for (const Target* target : chosen_devices(devices, spec, console)) {
      if (std::ranges::count(named, target) == 0) named.push_back(target);
    }
  }
  return named;
}

std::vector<Assignment> assign_devices(const Plan& plan, std::span<const Target> devices,
                                       const Options& options, Console& console) {
  std::vector<Assignment> assignments;
  for (const Target* target : named_devices(devices, options, console))
    assignments.push_back({target, plan.tasks});
  if (!assignments.empty()) return assignments;
  for (const Task& task : plan.tasks) {
    const Target& target = default_device(devices, task.ref, console);
    const auto found = std::ranges::find(assignments, &target, &Assignment::target);
    (found != assignments.end() ? *found : assignments.emplace_back(Assignment{&target}))
        .tasks.push_back(task);
  }
  return assignments;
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

int print_report(const Report& report, bool as_json) {
  if (as_json) {
    fmt::print("{}\n", json_text(report_json(report)));
  } else {
    print_report_text(report);
  }
  return report.exit_status();
}

int replay_chains(const format::Capture& capture, Options options, Console& console) {
  if (!options.single_launch_flag.empty()) {
    fail("{} works on single launches, {}", options.single_launch_flag,
         options.chain ? "so it cannot be used with --chain"
                       : "and this capture holds chains; capture with --snapshot all");
  }
  options.chain = true;
  const ChainPlan plan(capture, options, console);
  for (const std::string& warning : check_rules(options.rules, std::array{&capture})) console.note(warning);
  Engine engine;
  const std::vector<const Target*> named = named_devices(usable_devices(engine, console), options, console);
  std::vector<ChainResult> results;
  for (const ChainSpan& span : plan.spans) {
    for (const Target* target :
         named.empty()
             ? std::vector{&default_device(engine.devices(), {span.process, &span.first_launch()}, console)}
             : named) {
      console.progress(
          &span - plan.spans.data(), plan.spans.size(),
          fmt::format("replaying launches {}-{} on {}", span.first, span.last, target->info.name));
      Replayer replayer(engine, capture, *target, options, console);
      results.push_back(replay_chain(replayer, plan, span));
    }
  }
  Report report = make_report(plan, options, results);
  report.capture_id = capture_id(capture);
  report.criteria = options.criteria;
  add_losses(capture, plan.gaps, options, report.unchecked);
  Console::clear_progress();
  return print_report(report, options.json);
}

}  // namespace

int list_devices(bool as_json) {
  Console console;
  const Engine engine;
  std::vector<DeviceRow> rows;
  std::ranges::transform(usable_devices(engine, console), std::back_inserter(rows), device_row);
  if (as_json) {
    fmt::print("{}\n", json_text(devices_json(rows)));
  } else {
    print_device_table(rows);
  }
  return 0;
}

int merge_results(const std::vector<std::string>& places, bool as_json) {
  return print_report(merge_shards(places), as_json);
}

int replay_capture(const Options& options) {
  format::require_outside(options.dump_folder, options.capture);
  format::require_outside(options.results_folder, options.capture);

  std::optional<ReduceCommand> reduce;
  if (!options.reduce_folder.empty()) reduce.emplace(options);
  create_folder(options.results_folder);
  // Emptied first, so that if this shard dies, an earlier run's file cannot stand in for it.
  if (!options.results_folder.empty()) write_file(results_file(options), "");

  const format::Capture capture(options.capture);
  Console console;
  for (const std::string& warning : capture.warnings()) console.note(warning);
  if (options.chain || has_recorded_chains(capture)) return replay_chains(capture, options, console);
  const Plan plan(capture, options, console);
  check_tuned_macros(capture, plan, options);
  for (const std::string& warning : check_rules(options.rules, std::array{&capture})) console.note(warning);
  Survey survey{capture, plan, options};
  if (!options.baseline.empty()) {
    survey.baseline = fs::is_directory(options.baseline) ? baseline_of_capture(options.baseline, console)
                                                         : read_baseline(options.baseline, options.cold);
  }

  Engine engine;
  survey.assignments = assign_devices(plan, usable_devices(engine, console), options, console);
  survey.repeats_launches = survey.assignments.size() > 1 && !options.devices.empty();
  if (options.reference) {
    if (lowercase(trim(*options.reference)) == "all") fail("--reference takes one device");
    survey.reference = chosen_devices(engine.devices(), *options.reference, console).front();
    if (std::ranges::count(survey.assignments, survey.reference, &Assignment::target) > 0) {
      console.note(
          fmt::format("device {} is its own reference, which only shows whether it agrees with itself; name "
                      "another with --device",
                      survey.reference->index));
    }
  }
  create_folder(options.dump_folder);

  const Findings findings = survey.run(engine, console);
  Report report = make_report(plan, options, findings);
  report.capture_id = capture_id(capture);
  report.criteria = options.criteria;
  report.carry_overs = carry_overs(capture, options, findings);
  if (reduce) report.reduction = reduce->run(engine, capture, findings, console);
  Console::clear_progress();
  if (options.results_folder.empty()) return print_report(report, options.json);
  write_file(results_file(options), json_text(report_json(report)) + "\n");
  console.note(fmt::format("wrote {}; for the verdict: clreplay --merge {}", results_file(options).string(),
                           shell_quote(options.results_folder.string())));
  return 0;
}

}  // namespace clc::replay
