#include "icd_layer/launches/run_launch.hpp"

#include "format/write/pointer_set_history.hpp"
#include "icd_layer/chain/chain.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/host_calls/watched_command.hpp"
#include "icd_layer/snapshot/leftovers.hpp"
#include "icd_layer/snapshot/nonfinite_check.hpp"
#include "icd_layer/snapshot/poison.hpp"
#include "icd_layer/snapshot/selection.hpp"
#include "icd_layer/snapshot/snapshot.hpp"
#include "icd_layer/snapshot/triggers.hpp"

namespace clc::layer {
namespace {

using format::Choice;

Choice as_recorded(Choice choice) {
  return choice == Choice::kChosen && checks_nonfinite() ? Choice::kChecked : choice;
}

void record_skipped(const SnapshotPlan& plan, uint64_t serial) {
  if (!checks_nonfinite()) return record_inputs(plan, serial, {});
  omit_snapshot(
      serial,
      Error(std::ranges::find(plan.caveats, format::Effect::Skipped, &format::Caveat::effect)->reason));
}

std::optional<uint64_t> record_launch(const Launch& launch, const Site& site, Choice choice,
                                      uint64_t host_ns) {
  count_launch(site, choice);
  const std::optional<uint64_t> serial = recorder().append_launch(
      {.site = site.id, .host_ns = host_ns, .choice = choice}, PackedArguments(launch.kernel).bytes());
  if (serial && options().has_trigger) count_for_triggers(site, choice);
  if (is_watching_calls && serial && WatchedCommand::current() != nullptr) [[unlikely]]
    WatchedCommand::current()->add_launch(launch, *serial, site.stack);
  chain().note_launch(choice);
  return serial;
}

uint64_t begin_launch() {
  recorder().expect_launch();
  const uint64_t host_ns = recorder().now();
  if (options().has_trigger) watch_triggers(host_ns);
  return host_ns;
}

// Callbacks of earlier commands usually return within moments, and then the better kind of snapshot is safe.
void let_callbacks_return() {
  constexpr int kMostFailuresInRow = 3;
  static std::atomic<int> failures = 0;
  if (Hazard::any_lasting() || !Hazard::any_host_code() || failures >= kMostFailuresInRow) return;
  const bool have_returned = wait_briefly_until([] {
    Queue::harvest_all();
    return !Hazard::any_host_code();
  });
  failures = have_returned ? 0 : failures + 1;
}

cl_int take_snapshot(const Launch& launch, const Site& site, uint64_t serial, bool holds_gate) {
  SnapshotPlan plan;
  try {
    plan = plan_snapshot(launch);
    if (checks_nonfinite() && !plan.is_skipped()) plan.check = std::make_shared<NonfiniteCheck>(launch, plan);
  } catch (const std::exception& error) {
    omit_snapshot(serial, error);
    return submit_unobserved(launch, serial);
  }
  if (plan.is_skipped()) {
    record_skipped(plan, serial);
    return submit_unobserved(launch, serial);
  }
  if (holds_gate && !InCallback::now() && !Hazard::any())
    return launch_with_direct_snapshot(launch, serial, std::move(plan), patience_of(site));
  // Another thread's command must not land between our reads and the kernel. Its call may block, though.
  wait_briefly_until([&] { return !launch.queue.is_being_called(); });
  return launch_with_queued_snapshot(launch, serial, std::move(plan));
}

struct PointerSets {
  std::mutex mutex;
  format::PointerSetHistory history;
};

Id record_pointer_set(std::vector<Id> allocations) {
  auto& sets = per_process<PointerSets>();
  const std::lock_guard lock(sets.mutex);
  if (const Id known = sets.history.find(allocations)) return known;
  const Id id = recorder().new_id();
  recorder().append(sets.history.add(id, std::move(allocations)));
  return id;
}

format::Reach reach_of(const SnapshotPlan& plan) {
  format::Reach reach;
  // With those that arguments point into, so that the set stays the same when the arguments change.
  std::vector<Id> pointers;
  for (const auto& region : plan.regions) {
    const bool is_in_set = !plan.indirect.empty() && format::is_pointer_memory(region->record.kind);
    (is_in_set ? pointers : reach.regions).push_back(region->id);
  }
  reach.open = plan.is_open_to_host();
  if (!pointers.empty()) reach.pointers = record_pointer_set(std::move(pointers));
  for (const format::Caveat& caveat : plan.caveats)
    reach.caveats.push_back(std::make_unique<format::Caveat>(caveat));
  reach.held = Hazard::any_lasting();
  return reach;
}

cl_int run_in_chain(const Launch& launch, const Site& site, uint64_t host_ns, const Gate::Closure& closure) {
  std::optional<format::Reach> reach;
  try {
    if (const SnapshotPlan plan = plan_snapshot(launch); plan.is_skipped()) {
      chain().end(closure);
    } else {
      chain().begin(closure);
      for (const auto& region : plan.regions) chain().store_first_use(launch.queue, region);
      // An image's region is the buffer beneath it, which may have been released.
      for (const Slot& slot : launch.kernel.slots) {
        if (slot.memory) chain().store_first_use(launch.queue, slot.memory);
      }
      reach = reach_of(plan);
    }
  } catch (const std::exception& error) {
    chain().abandon(error.what());
    const uint64_t serial = *record_launch(launch, site, Choice::kChosen, host_ns);
    omit_snapshot(serial, error);
    return submit_unobserved(launch, serial);
  }
  // Only a snapshot can show what the host has written without a call.
  const bool needs_snapshot = !reach || reach->open;
  const uint64_t serial =
      *record_launch(launch, site, needs_snapshot ? Choice::kChosen : Choice::kChained, host_ns);
  if (reach) {
    reach->serial = serial;
    recorder().append(*reach);
  }
  return needs_snapshot ? take_snapshot(launch, site, serial, closure.holds())
                        : submit_unobserved(launch, serial);
}

std::optional<cl_int> run_without_snapshot(const Launch& launch, const Site& site, Choice choice,
                                           uint64_t host_ns) {
  chain().end();
  Command command(launch.queue, Command::Writes::kAnyMemory);
  if (chain().is_open()) return std::nullopt;
  if (are_leftovers_unread.load(std::memory_order_relaxed)) [[unlikely]] {
    for (const Slot& slot : launch.kernel.slots) read_leftovers_before(command, launch.queue, slot.memory);
  }
  const std::optional<uint64_t> serial = record_launch(launch, site, choice, host_ns);
  return serial ? std::optional(submit_launch(command, launch, *serial)) : std::nullopt;
}

[[gnu::noinline]] std::optional<cl_int> run_if_still_chosen(const Launch& launch, Site site,
                                                            uint64_t host_ns) {
  const NoCancellation no_cancellation;
  Queue::harvest_all_in_turn();
  chain().store_released();
  if (!InCallback::now() && !chain().is_open()) let_callbacks_return();
  const Gate::Closure closure;
  if (choose(site, launch.kernel) != Choice::kChosen) return std::nullopt;
  for (const Slot& slot : launch.kernel.slots) forget_leftovers(slot.memory);
  if (makes_chains()) return run_in_chain(launch, site, host_ns, closure);
  const uint64_t serial = *record_launch(launch, site, as_recorded(Choice::kChosen), host_ns);
  const cl_int status = take_snapshot(launch, site, serial, closure.holds());
  if (status == CL_SUCCESS) count_snapshot(site, launch.kernel);
  return status;
}

}  // namespace

// Flattened, since calls between small functions were a quarter of its time. What is rare stays out of line.
[[gnu::flatten]] cl_int run_launch(const Launch& launch) {
  if (is_poison_put_off.load(std::memory_order_relaxed)) [[unlikely]] {
    for (const Slot& slot : launch.kernel.slots) poison_before_use(launch.queue, slot.memory.get());
  }
  const uint64_t host_ns = begin_launch();
  std::optional<cl_int> status;
  // Other threads' launches can overturn a choice before it is on record.
  while (!status) {
    Site& site = site_of(launch);
    const Choice choice = choose(site, launch.kernel);
    status = choice == Choice::kChosen ? run_if_still_chosen(launch, site, host_ns)
                                       : run_without_snapshot(launch, site, choice, host_ns);
  }
  launch.queue.harvest_when_due();
  return *status;
}

bool is_chosen(const Launch& launch, uint64_t ahead) {
  begin_launch();
  return choose(site_of(launch), launch.kernel, ahead) == Choice::kChosen;
}

uint64_t record_without_snapshot(const Launch& launch, const std::string& reason) {
  before_unseen_use();
  chain().abandon("a launch could not be part of it: " + reason);
  const uint64_t host_ns = begin_launch();
  Site& site = site_of(launch);
  const Choice choice = choose(site, launch.kernel);
  const std::optional<uint64_t> serial = record_launch(launch, site, as_recorded(choice), host_ns);
  if (!serial) return record_without_snapshot(launch, reason);
  if (choice == Choice::kChosen) {
    SnapshotPlan plan;
    plan.flag(format::Effect::Skipped, reason);
    record_skipped(plan, *serial);
    count_snapshot(site, launch.kernel);
  }
  return *serial;
}

}  // namespace clc::layer
