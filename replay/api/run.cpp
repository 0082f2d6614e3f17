#include "replay/api/run.hpp"

#include "common/base/output.hpp"
#include "format/write/capture_folder.hpp"
#include "replay/api/rows.hpp"
#include "replay/bench/benchmark.hpp"
#include "replay/explain/authors.hpp"
#include "replay/explain/explain.hpp"
#include "replay/explain/original.hpp"
#include "replay/follow/follow.hpp"
#include "replay/lines/lines.hpp"
#include "replay/plan/device_choice.hpp"
#include "replay/reduce/reduction.hpp"
#include "replay/sanitize/host_review.hpp"
#include "replay/sanitize/sanitize.hpp"
#include "replay/save/save.hpp"
#include "replay/tune/tuning.hpp"
#include "replay/verify/verify.hpp"
#include "results/report_json.hpp"

namespace clc::replay {
namespace {

void create_output_folder(const fs::path& folder, const format::Capture& capture) {
  format::require_outside(folder, capture.folder());
  if (folder.empty()) return;
  create_private_folders(folder);
  if (!fs::is_directory(folder)) fail("cannot create {}: it is a file", folder.string());
}

const Target* reference_for(const Plan& plan, Engine& engine) {
  const std::optional<std::string>& name = plan.request.reference;
  if (name && lowercase(trim(*name)) == "all") fail("--reference takes one device");
  return name ? chosen_devices(engine, *name, plan.listener).front() : nullptr;
}

// Each named device gets every task. With none named, a task goes to its own.
std::deque<Survey> assign_devices(const Plan& plan, Engine& engine, const Target* reference, Report& report) {
  std::deque<Survey> surveys;
  const auto survey_on = [&](const Target& target) -> Survey& {
    const auto found =
        std::ranges::find(surveys, &target, [](const Survey& each) { return &each.replayer.target; });
    if (found != surveys.end()) return *found;
    if (&target == reference) {
      plan.listener.note(
          fmt::format("device {} is its own reference, which only shows whether it agrees with itself; name "
                      "another with --device",
                      target.index));
    }
    return surveys.emplace_back(
        Survey{plan, {engine, plan.capture, target, plan.request, plan.listener, reference}, {}, report});
  };
  for (const std::string& name : plan.request.devices) {
    for (const Target* target : chosen_devices(engine, name, plan.listener)) survey_on(*target);
  }
  for (const Task& task : plan.tasks) {
    if (plan.request.devices.empty()) {
      survey_on(default_device(engine.devices(), task.workload.front(), plan.listener))
          .results.push_back({task});
    } else {
      for (Survey& survey : surveys) survey.results.push_back({task});
    }
  }
  for (Survey& survey : surveys) survey.has_neighbours = surveys.size() > 1;
  return surveys;
}

}  // namespace

fs::path results_file(const Request& request) {
  const Shard shard = request.selection.shard.value_or(Shard());
  return request.results_folder / fmt::format("shard-{}-of-{}.json", shard.index, shard.count);
}

Report run(Engine& engine, const format::Capture& capture, const Request& request, Listener& listener) {
  create_output_folder(request.results_folder, capture);
  // Emptied first, so that if this shard dies, an earlier run's file cannot stand in for it.
  if (!request.results_folder.empty()) write_output(results_file(request), "");
  if (std::optional<Report> report = review_host_alone(capture, request, listener)) return std::move(*report);
  const Plan plan(capture, request, listener);
  std::vector<Conductor> conductors{{verify_all}, {compare_edit_with_original}};
  for (const Study& study : request.studies)
    conductors.push_back(std::visit([&](const auto& each) { return prepare(each, plan); }, study));
  if (request.names_authors) conductors.push_back({name_authors});
  for (const std::string& warning : check_rules(request.rules, std::array{&capture})) listener.note(warning);
  usable_devices(engine, listener);
  const Target* const reference = reference_for(plan, engine);
  Report report = report_of(plan, reference);
  std::deque<Survey> surveys = assign_devices(plan, engine, reference, report);
  create_output_folder(request.dump_folder, capture);

  for (Survey& survey : surveys) {
    for (const Conductor& conductor : conductors) {
      if (conductor.on_device) conductor.on_device(survey);
    }
    add_rows(survey);
    if (!request.keeps_workers) survey.replayer.reset_worker();
  }
  for (const Conductor& conductor : conductors) {
    if (conductor.at_end) conductor.at_end(surveys);
  }
  report.unchecked.insert(report.unchecked.end(), plan.losses.begin(), plan.losses.end());
  if (!request.results_folder.empty())
    write_output(results_file(request), json_text(report_json(report)) + "\n");
  return report;
}

}  // namespace clc::replay
