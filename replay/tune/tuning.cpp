#include "replay/tune/tuning.hpp"

#include <cmath>

#include "common/base/text.hpp"
#include "launch/change/build_options.hpp"
#include "replay/save/isolation.hpp"
#include "replay/tune/configurations.hpp"
#include "replay/tune/tuner.hpp"
#include "replay/verify/effects.hpp"
#include "replay/verify/verify.hpp"

namespace clc::replay {
namespace {

bool tune_on_launches(Survey& survey, const KernelId& kernel, const std::vector<const Result*>& passing,
                      double seconds) {
  TuningSubject subject{survey.replayer};
  for (const Result* result : passing) subject.verified.push_back(*result);
  if (survey.plan.unselected.contains(kernel)) subject.unselected = survey.plan.unselected.at(kernel);
  tune_kernel(survey, subject, seconds);
  return true;
}

// Returns whether any of its samples passes.
bool tune_on_chains(Survey& survey, const KernelId& kernel, const std::vector<const Result*>& passing,
                    double seconds) {
  Replayer& whole = survey.replayer;
  std::vector<Task> chains;
  chains.reserve(passing.size());
  for (const Result* result : passing)
    chains.push_back({result->task.workload.changing(kernel), result->task.group});
  const Workload& chain = chains[0].workload;
  const Isolation samples(whole, chain, samples_of(chain), {}, whole.target);
  Replayer replayer(whole.engine, samples.capture(), whole.target, whole.request, whole.listener);
  TuningSubject subject{.replayer = replayer, .chains = chains};
  for (const LaunchRef launch : samples.launches) {
    const Task task{launch, &survey.plan.group_of(*chain.process->find_launch(launch.launch->number))};
    const Evidence evidence = try_out(replayer, launch, whole.request.change, INFINITY);
    if (evidence.passed()) subject.verified.push_back({task, evidence});
  }
  // Others of its size may return early.
  std::ranges::stable_sort(subject.verified, std::greater(), [](const Result& each) {
    return each.task.workload.first_launch().timing.device_ns();
  });
  if (!subject.verified.empty()) tune_kernel(survey, subject, seconds);
  return !subject.verified.empty();
}

void tune_all(Survey& survey, double end) {
  std::map<KernelId, std::vector<const Result*>> by_kernel;
  for (const Result& result : survey.results) {
    for (const auto& [kernel, launch] : result.task.workload.kernels()) {
      if (!survey.plan.kernels.contains(kernel)) continue;
      std::vector<const Result*>& passing = by_kernel[kernel];
      if (result.evidence.passed()) passing.push_back(&result);
    }
  }
  Effects effects(survey);
  const bool is_of_chains = survey.plan.is_of_chains;
  size_t left = by_kernel.size();
  for (const auto& [kernel, passing] : by_kernel) {
    const double seconds = (end - seconds_now()) / left--;
    if (!passing.empty() && effects.shows(kernel) &&
        (is_of_chains ? tune_on_chains : tune_on_launches)(survey, kernel, passing, seconds))
      continue;
    survey.report.unchecked.push_back(
        fmt::format("{} was not tuned: no {}, so a wrong configuration could not be told from a right one",
                    display_name(kernel.first),
                    is_of_chains ? "chain both verifies and depends on it"
                                 : "snapshot both verifies and changes memory"));
  }
}

bool is_used_in_expression(const Tune& tune, const std::string& name) {
  std::string all = join(tune.global_size, " ") + " " + join(tune.local_size, " ");
  for (const Tune::Macro& macro : tune.macros) all += " " + join(macro.values, " ");
  for (const ArgumentEdit& edit : tune.arguments) all += " " + edit.value;
  return mentions(all, name);
}

// Throws Error for a wrong expression, before anything runs.
void check_expressions(const Tune& tune, const Plan& plan) {
  std::set<std::string> programs;
  for (const Group& group : plan.groups) {
    if (!plan.kernels.contains(group.id()) || group.replayable.empty()) continue;
    for (const auto& [flag, axes] :
         {std::pair("--global", tune.global_size.size()), {"--local", tune.local_size.size()}}) {
      if (axes > 0 && axes != group.global.size())
        fail("{} has {}, and {} has {}", flag, count_of(axes, "size"), display_name(group.kernel),
             count_of(group.global.size(), "dimension"));
    }
    if (programs.insert(group.program).second)
      Configurations(
          tune, {plan.request.change},
          program_of(group.replayable.front())->portable().build.options + " " + plan.request.change.options);
  }
}

}  // namespace

Conductor prepare(const Tune& study, const Plan& plan) {
  std::string definitions;
  for (const Tune::Macro& macro : study.macros) definitions += " -D" + macro.name + "=";
  const std::set<std::string> unread = macros_unread_by(plan, plan.request.change.options + definitions);
  for (const Tune::Macro& macro : study.macros) {
    // It may only be there for others to be computed from.
    if (unread.contains(macro.name) && !is_used_in_expression(study, macro.name))
      fail("--tune {}: the source of the selected kernels never reads that macro", macro.name);
  }
  check_expressions(study, plan);
  return {[start = seconds_now(), limit = plan.request.time_limit](Survey& survey) mutable {
    tune_all(survey, start + limit);
    start = seconds_now();
  }};
}

}  // namespace clc::replay
