#include "icd_layer/core/gate.hpp"
#include "icd_layer/snapshot/nonfinite_check.hpp"
#include "icd_layer/snapshot/read_back.hpp"
#include "icd_layer/snapshot/snapshot.hpp"

namespace clc::layer {
namespace {

constexpr size_t kPieceSize = 128 * format::kChunkSize;

// A buffer, mapped for the object's lifetime. `data` is null if the driver would not.
class Mapping {
 public:
  Mapping(const Queue& queue, cl_mem buffer, cl_map_flags flags, size_t size)
      : queue_(queue),
        buffer_(buffer),
        data_(queue.api.clEnqueueMapBuffer(queue.handle, buffer, CL_TRUE, flags, 0, size, 0, nullptr, nullptr,
                                           nullptr)) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (data_ == nullptr) return;
    queue_.api.clEnqueueUnmapMemObject(queue_.handle, buffer_, data_, 0, nullptr, nullptr);
    queue_.api.clFinish(queue_.handle);
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  const Queue& queue_;
  cl_mem buffer_;
  void* data_;
};

// Host memory to read into. A device with memory of its own copies fastest into pinned memory, which costs
// too much to set up for small reads.
class Staging {
 public:
  explicit Staging(const Queue& queue) : queue_(queue), pinned_(nullptr, queue.api.clReleaseMemObject) {}

  std::span<std::byte> space(size_t size) {
    if (!queue_.device.shares_host_memory && size == kPieceSize && !pinned_) {
      pinned_.reset(
          queue_.api.clCreateBuffer(queue_.context, CL_MEM_ALLOC_HOST_PTR, kPieceSize, nullptr, nullptr));
      if (pinned_) mapping_.emplace(queue_, pinned_.get(), CL_MAP_READ | CL_MAP_WRITE, kPieceSize);
    }
    if (mapping_ && mapping_->data() != nullptr && size <= kPieceSize) return {mapping_->data(), size};
    if (size > plain_size_) {
      plain_ = std::make_unique_for_overwrite<std::byte[]>(size);
      plain_size_ = size;
    }
    return {plain_.get(), size};
  }

 private:
  const Queue& queue_;
  std::unique_ptr<_cl_mem, decltype(Api::clReleaseMemObject)> pinned_;
  std::optional<Mapping> mapping_;
  std::unique_ptr<std::byte[]> plain_;
  size_t plain_size_ = 0;
};

// The host, or a kernel that holds its address, can change such memory without a call that we would see.
bool host_may_write(Memory& memory) {
  return memory.host_address != 0 || memory.is_shared_with_host ||
         format::is_pointer_memory(memory.allocation().record.kind) || memory.limit ||
         memory.allocation().limit || memory.allocation().mappings > 0;
}

// Reads a launch's regions while the device is idle.
class RegionReader {
 public:
  RegionReader(const Queue& queue, const SnapshotPlan& plan) : queue_(queue), plan_(plan), staging_(queue) {}

  // What the last snapshot left in a region is still there, unless something may have written since.
  std::vector<Id> read_inputs() {
    std::vector<Id> contents;
    for (const auto& region : plan_.regions) {
      const Memory::Known& known = region->known;
      const bool is_unchanged =
          known.epoch == epoch_ && known.writes == region->allocation().writes && !host_may_write(*region);
      contents.push_back(is_unchanged ? known.content : read(*region));
    }
    return contents;
  }

  std::vector<Id> read_outputs() {
    std::vector<Id> contents;
    for (const auto& region : plan_.regions) {
      const uint64_t writes = region->allocation().writes;
      contents.push_back(read(*region));
      region->known = {contents.back(), writes, epoch_};
    }
    return contents;
  }

  RegionCopies copy_all() {
    RegionCopies copies;
    for (const auto& region : plan_.regions) {
      const uint64_t size = region->record.size;
      read_piece(*region, 0,
                 {copies.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size});
    }
    return copies;
  }

 private:
  void read_piece(const Memory& memory, uint64_t offset, std::span<std::byte> into) {
    cl_command_queue through = is_another_devices(queue_, memory) ? queue_on(memory.owner) : queue_.handle;
    check(enqueue_read_back(queue_, through, memory, offset, into, {}).wait(), "reading the memory back");
  }

  Id read(Memory& memory) {
    ContentBuilder content;
    const uint64_t size = memory.record.size;
    // Mapping a buffer that lives in the application's memory could write to that memory.
    if (queue_.device.shares_host_memory && memory.record.kind == format::MemoryKind::Buffer &&
        size > format::kChunkSize && host_may_read(memory) && !host_may_write(memory)) {
      if (const Mapping mapping(queue_, memory.handle, CL_MAP_READ, size); mapping.data() != nullptr) {
        content.add({mapping.data(), size});
        return content.finish();
      }
    }
    const uint64_t step = memory.record.kind == format::MemoryKind::Image ? size : kPieceSize;
    for (uint64_t offset = 0; offset < size; offset += step) {
      const std::span<std::byte> piece = staging_.space(std::min(step, size - offset));
      read_piece(memory, offset, piece);
      content.add(piece);
    }
    return content.finish();
  }

  cl_command_queue queue_on(cl_device_id device) {
    if (!other_queues_.contains(device)) {
      cl_int status = CL_SUCCESS;
      OwnQueue made(queue_.api.clCreateCommandQueue(queue_.context, device, 0, &status),
                    queue_.api.clReleaseCommandQueue);
      check(status, "making a queue to read another device's memory");
      other_queues_.emplace(device, std::move(made));
    }
    return other_queues_.at(device).get();
  }

  const Queue& queue_;
  const SnapshotPlan& plan_;
  std::map<cl_device_id, OwnQueue> other_queues_;
  const uint64_t epoch_ = gate().write_epoch();
  Staging staging_;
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
