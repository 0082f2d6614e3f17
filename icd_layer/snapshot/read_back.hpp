#pragma once

#include "icd_layer/objects/memory.hpp"
#include "icd_layer/objects/queue.hpp"

namespace clc::layer {

inline bool host_may_read(const Memory& memory) {
  return (memory.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0;
}

// Intel's GPU driver aborts when such memory is copied through this queue.
inline bool is_another_devices(const Queue& queue, const Memory& memory) {
  return memory.owner != nullptr && memory.owner != queue.device_handle;
}

// Counts copies that wait in host memory until the device has made them, whose total needs a bound.
class StagedBytes {
 public:
  explicit StagedBytes(uint64_t size);
  StagedBytes(const StagedBytes&) = delete;
  StagedBytes& operator=(const StagedBytes&) = delete;
  ~StagedBytes();

  // Throws Error if the total is past the bound.
  static void check();

 private:
  uint64_t size_;
};

// Queues a copy of part of a region to the host, whatever its kind and flags, and never waits. An image is
// read whole. `through` is the queue's own handle, but for another device's memory. Throws Error.
Event enqueue_read_back(const Queue& queue, cl_command_queue through, const Memory& memory, uint64_t offset,
                        std::span<std::byte> into, WaitList after);

}  // namespace clc::layer
