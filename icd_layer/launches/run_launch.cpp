#include "icd_layer/launches/run_launch.hpp"

#include "icd_layer/core/gate.hpp"
#include "icd_layer/snapshot/nonfinite_check.hpp"
#include "icd_layer/snapshot/selection.hpp"
#include "icd_layer/snapshot/snapshot.hpp"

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
  return recorder().append_launch({.site = site.id, .host_ns = host_ns, .choice = choice},
                                  PackedArguments(launch.kernel).bytes());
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

cl_int take_snapshot(const Launch& launch, uint64_t serial, bool holds_gate) {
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
    return launch_with_direct_snapshot(launch, serial, plan);
  // Another thread's command must not land between our reads and the kernel. Its call may block, though.
  wait_briefly_until([&] { return !launch.queue.is_being_called(); });
  return launch_with_queued_snapshot(launch, serial, std::move(plan));
}

std::optional<cl_int> run_without_snapshot(const Launch& launch, const Site& site, Choice choice,
                                           uint64_t host_ns) {
  Command command(launch.queue, Command::Writes::kAnyMemory);
  const std::optional<uint64_t> serial = record_launch(launch, site, choice, host_ns);
  return serial ? std::optional(submit_launch(command, launch, *serial)) : std::nullopt;
}

std::optional<cl_int> run_if_still_chosen(const Launch& launch, Site site, uint64_t host_ns) {
  const NoCancellation no_cancellation;
  Queue::harvest_all();
  if (!InCallback::now()) let_callbacks_return();
  const Gate::Closure closure;
  if (choose(site, launch.kernel) != Choice::kChosen) return std::nullopt;
  const uint64_t serial = *record_launch(launch, site, as_recorded(Choice::kChosen), host_ns);
  const cl_int status = take_snapshot(launch, serial, closure.holds());
  if (status == CL_SUCCESS) count_snapshot(site, launch.kernel);
  return status;
}

}  // namespace

cl_int run_launch(const Launch& launch) {
  const uint64_t host_ns = recorder().now();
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
  return choose(site_of(launch), launch.kernel, ahead) == Choice::kChosen;
}

uint64_t record_without_snapshot(const Launch& launch, const std::string& reason) {
  Site& site = site_of(launch);
  const Choice choice = choose(site, launch.kernel);
  const std::optional<uint64_t> serial = record_launch(launch, site, as_recorded(choice), recorder().now());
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
