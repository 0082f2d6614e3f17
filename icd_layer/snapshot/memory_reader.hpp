#pragma once

#include "icd_layer/snapshot/snapshot.hpp"

namespace clc::layer {

// The host, or a kernel that holds its address, can change such memory without a call that we would see.
bool host_may_write(Memory& memory);

// Reads memory that no command is using, and waits for it. Failures throw Error.
class MemoryReader {
 public:
  explicit MemoryReader(const Queue& queue);
  MemoryReader(const MemoryReader&) = delete;
  MemoryReader& operator=(const MemoryReader&) = delete;
  ~MemoryReader();

  // Into the capture. Returns its content.
  Id store(Memory& memory);
  // The same, reading back only what changed since the last such call, where that pays. Only for the holder
  // of the gate, and with the device idle.
  Id store_changes(Memory& memory);
  void read_piece(const Memory& memory, uint64_t offset, std::span<std::byte> into);
  // Or destruction may wait for the queue.
  void never_wait_again();

 private:
  class Mapping;
  class Staging;

  void add_all(Memory& memory, ContentBuilder& content);
  cl_command_queue queue_on(cl_device_id device);

  const Queue& queue_;
  std::map<cl_device_id, OwnQueue> other_queues_;
  std::unique_ptr<Staging> staging_;
};

}  // namespace clc::layer
