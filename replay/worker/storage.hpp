#pragma once

#include "replay/worker/device.hpp"
#include "replay/worker/layout.hpp"

namespace clc::replay {

// A block's memory on the device. Offsets count from the start of the captured allocation.
class Storage {
 public:
  virtual ~Storage() = default;

  // Writes take effect by end_writing(), and reads see the memory as it was at begin_reading().
  virtual void write(uint64_t offset, ByteView bytes) = 0;
  // Likewise, but Oclgrind goes on taking the bytes for uninitialised, where it keeps track.
  virtual void write_unnoticed(uint64_t offset, ByteView bytes) { write(offset, bytes); }
  virtual void end_writing() {}
  virtual void begin_reading() {}
  virtual void read(uint64_t offset, std::span<std::byte> into) = 0;

  virtual void set_argument(cl_kernel kernel, const View& view) = 0;

  // Of memory that has an address: where the block begins, and the clSetKernelExecInfo list that it belongs
  // in.
  virtual void* address() const { return nullptr; }
  virtual cl_kernel_exec_info pointer_list() const { return 0; }
};

// The kind of memory that was captured, or the nearest that the device has. Refuses, naming the limit.
// Where it can, it begins `displacement` steps of its alignment into what the driver gives.
std::unique_ptr<Storage> make_storage(const Device& device, const Block& block, uint64_t displacement);

}  // namespace clc::replay
