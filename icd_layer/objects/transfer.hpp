#pragma once

#include "format/schema/area.hpp"
#include "icd_layer/objects/memory.hpp"

// One transfer, as the application asked for it. What it points to is only looked at once the driver has
// accepted it.
namespace clc::layer {

// One end of a transfer: a memory object, a pointer, or plain host memory.
struct Place {
  Place() = default;
  Place(cl_mem handle, uint64_t offset = 0)
      : memory(handles<Memory>().share(handle)), is_foreign(!memory), offset(offset) {}
  Place(cl_mem handle, const size_t* origin, size_t row_pitch = 0, size_t slice_pitch = 0)
      : memory(handles<Memory>().share(handle)),
        is_foreign(!memory),
        origin(origin),
        row_pitch(row_pitch),
        slice_pitch(slice_pitch) {}
  Place(const void* pointer)
      : memory(pointers().containing(reinterpret_cast<uintptr_t>(pointer))),
        offset(memory ? reinterpret_cast<uintptr_t>(pointer) - memory->record.address : 0),
        host(pointer) {}
  static Place on_host(const void* pointer, const size_t* origin = nullptr, size_t row_pitch = 0,
                       size_t slice_pitch = 0) {
    Place place;
    place.host = pointer;
    place.origin = origin;
    place.row_pitch = row_pitch;
    place.slice_pitch = slice_pitch;
    return place;
  }

  Id id() const { return memory ? memory->id : 0; }
  std::shared_ptr<Memory> memory;
  bool is_foreign = false;  // memory that the layer did not see being made
  uint64_t offset = 0;
  const size_t* origin = nullptr;  // of a box
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  const void* host = nullptr;  // of one that is given by its address
};

// Bytes, or a box of bytes or pixels.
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
  // The host's end of a plain read or write, a fill's pattern, or the pointer of a mapping.
  const void* host = nullptr;
  size_t pattern_size = 0;
  cl_map_flags map_flags = 0;
  // Where the driver tells those of a mapped image.
  const size_t* mapped_row_pitch = nullptr;
  const size_t* mapped_slice_pitch = nullptr;

  uint64_t bytes() const;
  format::Area area_of(const Place& end) const;
  // Of an end that is given by its address, which is then the offset.
  format::Area host_area(const Place& end) const;
};

}  // namespace clc::layer
