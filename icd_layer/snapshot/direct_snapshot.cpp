#include "icd_layer/core/gate.hpp"
#include "icd_layer/snapshot/memory_reader.hpp"
#include "icd_layer/snapshot/nonfinite_check.hpp"
#include "icd_layer/snapshot/snapshot.hpp"

namespace clc::layer {
namespace {

// Reads a launch's regions while the device is idle.
class RegionReader {
 public:
  RegionReader(const Queue& queue, const SnapshotPlan& plan) : plan_(plan), reader_(queue) {}

  // What the last snapshot left in a region is still there, unless something may have written since.
  std::vector<Id> read_inputs() {
    std::vector<Id> contents;
    for (const auto& region : plan_.regions) {
      const Memory::Known& known = region->known;
      const bool is_unchanged =
          known.epoch == epoch_ && known.writes == region->allocation().writes && !host_may_write(*region);
      contents.push_back(is_unchanged ? known.content : reader_.store_changes(*region));
    }
    return contents;
  }

  std::vector<Id> read_outputs() {
    std::vector<Id> contents;
    for (const auto& region : plan_.regions) {
      const uint64_t writes = region->allocation().writes;
      contents.push_back(reader_.store_changes(*region));
      region->known = {contents.back(), writes, epoch_};
    }
    return contents;
  }

  RegionCopies copy_all() {
    RegionCopies copies;
    for (const auto& region : plan_.regions) {
      const uint64_t size = region->record.size;
      reader_.read_piece(
          *region, 0, {copies.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size});
    }
    return copies;
  }

  void never_wait_again() { reader_.never_wait_again(); }

 private:
  const SnapshotPlan& plan_;
  const uint64_t epoch_ = gate().write_epoch();
  MemoryReader reader_;
};

// Returns false if the device would not come to rest.
bool wait_for_turn(const Launch& launch, Patience& patience) {
  const Api& api = launch.queue.api;
  const OnSide side(Side::kLayerWaiting);
  if (!Queue::drain_all(patience)) return false;
  // Markers and barriers are not watched. The queue of one that has ended may be gone, which a wait would
  // use.
  for (cl_event handle : std::span(launch.wait_list.events, launch.wait_list.count)) {
    const Event event = Event::retain(api, handle);
    if (event.status() != CL_COMPLETE || has_cancelled_commands)
      check(event.wait(), "an event that the launch waits for");
  }
  check(api.clFinish(launch.queue.handle), "an earlier command");
  return true;
}

// Returns whether queued reads can still complete the snapshot. Whether another command then took part in the
// launch shows in the device's times, so that is left to the reader. The host's part would never show. And a
// GPU may run all copies in one order, where a read behind a kernel would hold up what that kernel is waiting
// for.
bool stop_waiting(const Launch& launch, uint64_t serial, SnapshotPlan& plan, const char* what) {
  plan.overdue = outlasted_patience(what);
  const Queue& queue = launch.queue;
  // Nor would the part of another piece of a command buffer, whose times need not span its kernel.
  const bool may_have_unseen_partner =
      plan.is_open_to_host() || (launch.call == format::LaunchCall::CommandBuffer && !queue.is_in_order());
  const bool can_be_queued = queue.device.record.type == CL_DEVICE_TYPE_CPU && !may_have_unseen_partner;
  if (!can_be_queued || !plan.check) omit_snapshot(serial, Error(plan.overdue));
  return can_be_queued;
}

}  // namespace

cl_int launch_with_direct_snapshot(const Launch& launch, uint64_t serial, SnapshotPlan plan,
                                   Patience& patience) {
  Queue& queue = launch.queue;
  std::shared_ptr<RegionReader> reader;
  RegionCopies unstored_inputs;
  try {
    if (wait_for_turn(launch, patience)) {
      const OwnTime own_time;
      reader = std::make_shared<RegionReader>(queue, plan);
      if (plan.check) {
        unstored_inputs = reader->copy_all();
      } else {
        record_inputs(plan, serial, reader->read_inputs());
      }
    }
  } catch (const std::exception& error) {
    reader.reset();
    omit_snapshot(serial, error);
    return submit_unobserved(launch, serial);
  }
  if (!reader) {
    return stop_waiting(launch, serial, plan, "an earlier command")
               ? launch_with_queued_snapshot(launch, serial, std::move(plan))
               : submit_unobserved(launch, serial);
  }

  Event kernel;
  {
    // Memory that has a caveat, or that we do not know, may share its bytes with any other.
    const bool is_bounded =
        plan.caveats.empty() && std::ranges::none_of(launch.kernel.slots, &Slot::may_be_unknown_handle);
    Command command(queue, is_bounded ? Command::Writes::kNamedMemory : Command::Writes::kAnyMemory);
    Launch with_own_event = launch;
    with_own_event.event = nullptr;
    const cl_int status = submit_launch(command, with_own_event, serial, [&](const Event& event) {
      for (const auto& region : plan.regions) ++region->allocation().writes;
      kernel = event.share();
    });
    if (status != CL_SUCCESS) return status;
    const bool has_ended = queue.await_alone(kernel, patience);
    if (!has_ended) {
      // The reader unmaps its staging memory through this queue, so it must not go while the kernel runs.
      reader->never_wait_again();
      command.watch_read(kernel, [reader](const Event&, cl_int) {});
    }
    if (!has_ended && stop_waiting(launch, serial, plan, "the kernel")) {
      queue_outputs(command, launch, serial, std::move(plan), std::move(kernel), std::move(unstored_inputs));
      return CL_SUCCESS;
    }
    if (launch.event != nullptr) *launch.event = kernel.share().release();
    if (!has_ended) return CL_SUCCESS;
  }
  const cl_int outcome = kernel.wait();
  if (outcome != CL_SUCCESS) has_seen_failure = true;
  cl_event ended = kernel.get();
  queue.harvest({&ended, 1});
  try {
    check(outcome, "the launch");
    const OwnTime own_time;
    if (plan.check) {
      plan.check->keep_if_first(plan, serial, std::move(unstored_inputs), reader->copy_all());
    } else {
      record_outputs(plan, serial, reader->read_outputs());
    }
  } catch (const std::exception& error) {
    omit_snapshot(serial, error);
  }
  return CL_SUCCESS;
}

}  // namespace clc::layer
