#include "replay/follow/follow.hpp"

#include "common/base/text.hpp"
#include "replay/follow/notes.hpp"
#include "replay/trail/steps.hpp"
#include "results/finding_text.hpp"

namespace clc::replay {
namespace {

constexpr size_t kMostFollowedLaunches = 64;

const WorkSize& global_size_of(const Request& request, LaunchRef launch) {
  return request.change.global.empty() ? launch.launch->site->global : request.change.global;
}

size_t launches_with(const WorkSize& work_item, const Request& request, const Workload& workload) {
  return std::ranges::count_if(workload.launches(), [&](LaunchRef each) {
    return workload.changes(kernel_id(each)) &&
           has_work_item(global_size_of(request, each), each.launch->site->offset, work_item);
  });
}

void add_trail(Trail trail, Followed& into, std::vector<std::string>& unchecked) {
  const std::string subject = fmt::format("launch {}, {},", trail.launch, display_name(trail.kernel));
  if (trail.changes_result)
    unchecked.push_back(subject +
                        " gives a different result when it is instrumented, so its values may not be those "
                        "of the real kernel; try --explain");
  try {
    if (!trail.obstacle.empty()) throw Error(trail.obstacle);
    add_steps(History(std::move(trail)), into);
  } catch (const Error& error) {
    unchecked.push_back(fmt::format("{} was not followed: {}", subject, error.what()));
  }
}

void follow_all(Survey& survey, const WorkSize& work_item) {
  Replayer& replayer = survey.replayer;
  for (Result& result : survey.results) {
    const Workload& workload = result.task.workload;
    if (launches_with(work_item, replayer.request, workload) == 0) continue;
    replayer.listener.progress(&result - survey.results.data(), survey.results.size(),
                               "following " + result.task.title());
    result.followed = {work_item};
    for (Trail& trail : trails_of(replayer, workload, {replayer.request.change, &replayer.target},
                                  {.work_item = work_item, .checks_result = true}))
      add_trail(std::move(trail), *result.followed, survey.report.unchecked);
  }
}

}  // namespace

Conductor prepare(const Follow& study, const Plan& plan) {
  size_t count = 0;
  for (const Task& task : plan.all_tasks)
    count += launches_with(study.work_item, plan.request, task.workload);
  if (count == 0 && !plan.all_tasks.empty()) {
    const LaunchRef first = plan.all_tasks.front().workload.front();
    const WorkSize& offset = first.launch->site->offset;
    fail("no selected launch has a work-item {}; launch {} has a global size of {}{}",
         work_item_text(study.work_item), first.launch->number,
         format_work_size(global_size_of(plan.request, first)),
         std::ranges::any_of(offset, std::identity()) ? ", from " + work_item_text(offset) : "");
  }
  if (count > kMostFollowedLaunches)
    fail("--follow takes {} launches at most, and {} have that work-item; choose with --launches or --kernel",
         kMostFollowedLaunches, format_count(count));
  return {[&study](Survey& survey) { follow_all(survey, study.work_item); }};
}

}  // namespace clc::replay
