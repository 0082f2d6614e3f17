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

 private:
  const SnapshotPlan& plan_;
  const uint64_t epoch_ = gate().write_epoch();
  MemoryReader reader_;
};

void wait_for_turn(const Launch& launch) {
  const Api& api = launch.queue.api;
  const OnSide side(Side::kLayerWaiting);
  Queue::drain_all();
  // Markers and barriers are not watched.
  for (cl_uint i = 0; i < launch.wait_list.count; ++i) {
    check(api.clWaitForEvents(1, launch.wait_list.events + i), "an event that the launch waits for");
  }
  check(api.clFinish(launch.queue.handle), "an earlier command");
}

}  // namespace

cl_int launch_with_direct_snapshot(const Launch& launch, uint64_t serial, const SnapshotPlan& plan) {
  Queue& queue = launch.queue;
  std::optional<RegionReader> reader;
  RegionCopies unstored_inputs;
  try {
    wait_for_turn(launch);
    const OwnTime own_time;
    reader.emplace(queue, plan);
    if (plan.check) {
      unstored_inputs = reader->copy_all();
    } else {
      record_inputs(plan, serial, reader->read_inputs());
    }
  } catch (const std::exception& error) {
    reader.reset();
    omit_snapshot(serial, error);
    return submit_unobserved(launch, serial);
  }

  cl_int outcome = CL_SUCCESS;
  {
    // Memory that has a caveat, or that we do not know, may share its bytes with any other.
    const bool is_bounded =
        plan.caveats.empty() && std::ranges::none_of(launch.kernel.slots, &Slot::may_be_unknown_handle);
    Command command(queue, is_bounded ? Command::Writes::kNamedMemory : Command::Writes::kAnyMemory);
    const cl_int status = submit_launch(command, launch, serial, [&](const Event& event) {
      for (const auto& region : plan.regions) ++region->allocation().writes;
      outcome = event.wait();
    });
    if (status != CL_SUCCESS) return status;
  }
  queue.harvest();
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
