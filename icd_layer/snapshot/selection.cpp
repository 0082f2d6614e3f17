#include "icd_layer/snapshot/selection.hpp"

#include "common/base/job.hpp"
#include "icd_layer/tracing/itt.hpp"

namespace clc::layer {
namespace {

using format::Choice;

constexpr unsigned kAutoForWorkSize = 4;
constexpr unsigned kAutoForKernel = 32;

struct SnapshotCounts {
  const int rank = job_place().rank.value_or(0);
  std::atomic<Choice> stopped = Choice::kChosen;
  std::mutex mutex;
  std::map<uint64_t, std::multiset<uint64_t>> work_sizes;  // of each function's snapshots
};

bool is_past_auto_limit(const Site& site) {
  auto& counts = per_process<SnapshotCounts>();
  const std::lock_guard lock(counts.mutex);
  const auto& taken = counts.work_sizes[site.function];
  return taken.size() >= kAutoForKernel || taken.count(site.work_size) >= kAutoForWorkSize;
}

}  // namespace

Choice standing_choice(const std::string& kernel_name) {
  if (options().snapshots == Options::Snapshots::kNone) return Choice::kSnapshotsOff;
  if (!options().ranks.contains(per_process<SnapshotCounts>().rank)) return Choice::kRanks;
  return matches_glob(options().kernel, kernel_name) ? Choice::kChosen : Choice::kKernel;
}

Choice choose(Site& site, uint64_t ahead) {
  if (site.standing_choice != Choice::kChosen) return site.standing_choice;
  if (!options().launches.contains(recorder().next_launch_number() + ahead)) return Choice::kLaunches;
  if (!options().task.empty() && !is_inside_chosen_task()) return Choice::kTask;
  if (options().snapshots == Options::Snapshots::kAuto && is_past_auto_limit(site)) {
    return site.standing_choice = Choice::kAutoLimit;
  }
  return per_process<SnapshotCounts>().stopped;
}

void count_snapshot(const Site& site) {
  if (options().snapshots != Options::Snapshots::kAuto) return;
  auto& counts = per_process<SnapshotCounts>();
  const std::lock_guard lock(counts.mutex);
  counts.work_sizes[site.function].insert(site.work_size);
}

void stop_snapshots(Choice reason, std::string_view cause) {
  if (per_process<SnapshotCounts>().stopped.exchange(reason) != Choice::kChosen) return;
  recorder().notice(fmt::format("{}; later launches are only timed", cause));
}

}  // namespace clc::layer
