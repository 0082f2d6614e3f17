#pragma once

#include "replay/worker/device.hpp"
#include "replay/worker/layout.hpp"

namespace clc::replay {

// What the driver's own commands take for a storage. It has a handle or an address.
struct NativeMemory {
  cl_mem handle = nullptr;
  const format::Memory* image = nullptr;  // its shape, if the handle is an image's
  std::byte* address = nullptr;
  bool is_usm = false;
  uint64_t start = 0;  // the allocation's offset at its first byte
};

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

  virtual NativeMemory native() const = 0;
  virtual void set_argument(cl_kernel kernel, const View& view) = 0;

  // Of memory that has an address: where the block begins, and the clSetKernelExecInfo list that it belongs
  // in.
  virtual void* address() const { return nullptr; }
  virtual cl_kernel_exec_info pointer_list() const { return 0; }
};

// The kind of memory that was captured, or the nearest that the device has. Refuses, naming the limit.
// Where it can, it begins `displacement` steps of its alignment into what the driver gives.
std::unique_ptr<Storage> make_storage(const Device& device, const Block& block, uint64_t displacement);

// Tells the driver of memory that the kernel reaches only through pointers.
void declare_reachable(cl_kernel kernel, std::span<const Storage* const> storages);

}  // namespace clc::replay
