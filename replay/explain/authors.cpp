#include "replay/explain/authors.hpp"

#include "replay/explain/culprit.hpp"
#include "replay/follow/notes.hpp"

namespace clc::replay {
namespace {

// Each takes a build.
constexpr size_t kMostKernelsTraced = 8;
// Of a chain, from its first difference on.
constexpr size_t kMostLaunchesTried = 16;

std::optional<Author> author_of(Replayer& replayer, LaunchRef launch, const Evidence& failure) {
  const auto wrong = std::ranges::find_if(failure.differences, is_wrong);
  if (wrong == failure.differences.end() || wrong->comparison.reordered) return std::nullopt;
  const Request& request = replayer.request;
  // Under --explain, the kernel with all notes is built already.
  const TakeNotes job{.watched = first_wrong_in(*wrong),
                      .only_stores = request.find<Explain>() == nullptr && request.find<Follow>() == nullptr};
  for (const bool is_of_original : {false, true}) {
    const std::vector<Trail> trails =
        trails_of(replayer, launch, {is_of_original ? Variant() : request.change, &replayer.target}, job);
    if (trails.empty() || !trails[0].obstacle.empty()) break;
    if (!trails[0].writers.empty()) {
      return Author{
          launch.launch->number,
          fmt::format("{}[{}]{}", wrong->name, wrong->comparison.first_index, wrong->comparison.first_path),
          trails[0].writers.front(), is_of_original};
    }
    if (!request.changes_launches()) break;
  }
  return std::nullopt;
}

}  // namespace

void name_authors(Survey& survey) {
  Replayer& replayer = survey.replayer;
  std::set<KernelId> traced;
  for (Result& result : survey.results) {
    const Workload& workload = result.task.workload;
    if (result.evidence.status() != Status::kMismatch || replayer.target.info.quirks().is_simulator ||
        traced.size() == kMostKernelsTraced || !traced.insert(result.task.group->id()).second)
      continue;
    if (!workload.is_chain) {
      result.author = author_of(replayer, workload.front(), result.evidence);
    } else if (const std::unique_ptr<Culprit> culprit =
                   find_culprit(replayer, workload, result.evidence, false, kMostLaunchesTried)) {
      result.author = author_of(culprit->replayer, culprit->launch, culprit->failure);
    }
    if (!result.author) continue;
    const format::Launch& launch = *workload.process->find_launch(result.author->launch);
    const WorkSize& resized = replayer.request.change.global;
    if (resized.empty() || has_work_item(resized, launch.site->offset, result.author->work_item))
      result.author->command = follow_command(replayer, workload, launch.number, result.author->work_item);
  }
}

}  // namespace clc::replay
