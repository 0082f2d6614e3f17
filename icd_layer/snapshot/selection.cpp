#include "icd_layer/snapshot/selection.hpp"

#include "common/base/job.hpp"
#include "icd_layer/snapshot/triggers.hpp"
#include "icd_layer/tracing/itt.hpp"

namespace clc::layer {

struct KernelTally {
  static constexpr uint64_t kFirstLate = 16;

  // Of those that the filters let through. Threads may lose a count to each other, which costs less than a
  // lock.
  std::atomic<uint64_t> launches = 0;
  std::atomic<uint64_t> next_late = kFirstLate;
  Patience patience;
  // These take the mutex of all tallies.
  std::multiset<uint64_t> work_sizes;  // of its first snapshots
  unsigned late_snapshots = 0;
  std::set<uint64_t> value_sets;
};

namespace {

using format::Choice;

constexpr unsigned kAutoForWorkSize = 4;
constexpr unsigned kAutoForKernel = 32;
constexpr unsigned kAutoLate = 8;

struct SnapshotCounts {
  const int rank = job_place().rank.value_or(0);
  std::atomic<Choice> stopped = Choice::kChosen;
  std::mutex mutex;
  std::map<uint64_t, KernelTally> tallies;
};

bool has_first_snapshots(const Site& site) {
  const auto& taken = site.tally->work_sizes;
  return taken.size() >= kAutoForKernel || taken.count(site.work_size) >= kAutoForWorkSize;
}

Choice automatic_choice(Site& site) {
  KernelTally& tally = *site.tally;
  if (!site.is_past_auto_limit) {
    const std::lock_guard lock(per_process<SnapshotCounts>().mutex);
    site.is_past_auto_limit = has_first_snapshots(site);
    if (!site.is_past_auto_limit) return Choice::kChosen;
  }
  const uint64_t next_late = tally.next_late.load(std::memory_order_relaxed);
  if (tally.launches.load(std::memory_order_relaxed) < next_late) {
    return next_late == UINT64_MAX ? site.standing_choice = Choice::kAutoLimit : Choice::kAutoLimit;
  }
  // The rest of the room is for the first snapshots of kernels that are yet to come.
  if (per_process<SnapshotCounts>().stopped == Choice::kChosen && !recorder().chunks().is_half_full())
    return Choice::kChosen;
  tally.next_late = UINT64_MAX;
  return Choice::kAutoLimit;
}

Choice distinct_choice(const Site& site, const KernelState& kernel) {
  const uint64_t values = format::hash_of_values(kernel.slots, &Slot::argument);
  const std::lock_guard lock(per_process<SnapshotCounts>().mutex);
  if (site.tally->value_sets.contains(values)) return Choice::kSameValues;
  return site.tally->value_sets.size() < format::kMostDistinctSnapshots ? Choice::kChosen
                                                                        : Choice::kDistinctLimit;
}

}  // namespace

KernelTally& tally_of(uint64_t function) {
  auto& counts = per_process<SnapshotCounts>();
  const std::lock_guard lock(counts.mutex);
  return counts.tallies[function];
}

Patience& patience_of(const Site& site) { return site.tally->patience; }

Choice standing_choice(const std::string& kernel_name) {
  if (options().snapshots == Options::Snapshots::kNone) return Choice::kSnapshotsOff;
  if (!options().ranks.contains(per_process<SnapshotCounts>().rank)) return Choice::kRanks;
  return matches_glob(options().kernel, kernel_name) ? Choice::kChosen : Choice::kKernel;
}

bool chooses_every_launch() {
  return options().kernel.empty() && standing_choice("") == Choice::kChosen &&
         options().launches.is_everything() && options().task.empty() && !options().has_trigger;
}

Choice choose(Site& site, const KernelState& kernel, uint64_t ahead) {
  if (site.standing_choice != Choice::kChosen) return site.standing_choice;
  // The number is in a cache line that every thread writes.
  if (!options().launches.is_everything() &&
      !options().launches.contains(recorder().next_launch_number() + ahead))
    return Choice::kLaunches;
  if (!options().task.empty() && !is_inside_chosen_task()) return Choice::kTask;
  // What a trigger makes of a later launch depends on those before it.
  if (options().has_trigger && ahead == 0) {
    if (const Choice waiting = triggers_choice(site); waiting != Choice::kChosen) return waiting;
  }
  const Options::Snapshots mode = options().snapshots;
  const Choice choice = mode == Options::Snapshots::kAuto       ? automatic_choice(site)
                        : mode == Options::Snapshots::kDistinct ? distinct_choice(site, kernel)
                                                                : Choice::kChosen;
  return choice != Choice::kChosen ? choice : per_process<SnapshotCounts>().stopped.load();
}

void count_launch(const Site& site, Choice choice) {
  if (site.standing_choice != Choice::kChosen || (choice != Choice::kChosen && choice != Choice::kAutoLimit))
    return;
  std::atomic<uint64_t>& launches = site.tally->launches;
  launches.store(launches.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void count_snapshot(const Site& site, const KernelState& kernel) {
  KernelTally& tally = *site.tally;
  const std::lock_guard lock(per_process<SnapshotCounts>().mutex);
  if (options().snapshots == Options::Snapshots::kDistinct)
    tally.value_sets.insert(format::hash_of_values(kernel.slots, &Slot::argument));
  if (options().snapshots != Options::Snapshots::kAuto) return;
  if (!has_first_snapshots(site)) {
    tally.work_sizes.insert(site.work_size);
  } else {
    // Launches 16, 49, 148 and so on: a power of two would always meet a cycle in the same place.
    tally.next_late = ++tally.late_snapshots < kAutoLate ? 3 * tally.launches - 2 : UINT64_MAX;
  }
}

void stop_snapshots(Choice reason, std::string_view cause) {
  if (per_process<SnapshotCounts>().stopped.exchange(reason) != Choice::kChosen || cause.empty()) return;
  recorder().notice(fmt::format("{}; later launches are only timed", cause));
}

}  // namespace clc::layer
