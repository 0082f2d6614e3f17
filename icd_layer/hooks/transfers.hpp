#pragma once

#include "icd_layer/objects/memory.hpp"

namespace clc::layer {

// One end of a transfer: a memory object, a pointer, or plain host memory.
struct Place {
  Place() = default;
  Place(cl_mem handle) : memory(handles<Memory>().share(handle)), is_foreign(!memory) {}
  Place(const void* pointer) : memory(pointers().containing(reinterpret_cast<uintptr_t>(pointer))) {}

  Id id() const { return memory ? memory->id : 0; }
  std::shared_ptr<Memory> memory;
  bool is_foreign = false;  // memory that the layer did not see being made
};

// Bytes, or a box of bytes or pixels, which is only looked at once the driver has accepted it.
struct Amount {
  Amount(uint64_t bytes) : bytes(bytes) {}
  Amount(const size_t* box) : box(box) {}

  uint64_t bytes = 0;
  const size_t* box = nullptr;
};

struct Transfer {
  format::TransferKind kind;
  Place source;
  Place target;
  Amount amount;
  cl_bool is_blocking = CL_FALSE;

  uint64_t bytes() const {
    if (amount.box == nullptr) return amount.bytes;
    uint64_t unit = 1;
    for (const std::shared_ptr<Memory>& end : {source.memory, target.memory}) {
      if (end) unit = std::max<uint64_t>(unit, end->record.pixel_size);
    }
    return unit * amount.box[0] * amount.box[1] * amount.box[2];
  }
};

// `submit` calls the driver with a place for the event, and returns its status.
void run_transfer(const Api& api, cl_command_queue handle, const Transfer& transfer, cl_event* event,
                  const std::function<cl_int(cl_event*)>& submit);

}  // namespace clc::layer
