#include "icd_layer/objects/transfer.hpp"

namespace clc::layer {
namespace {

uint64_t bytes_in_unit(const Transfer& transfer) {
  uint64_t unit = 1;
  for (const Place* end : {&transfer.source, &transfer.target}) {
    if (end->memory) unit = std::max<uint64_t>(unit, end->memory->record.pixel_size);
  }
  return unit;
}

}  // namespace

uint64_t Transfer::bytes() const {
  if (amount.box == nullptr) return amount.bytes;
  return bytes_in_unit(*this) * amount.box[0] * amount.box[1] * amount.box[2];
}

format::Area Transfer::area_of(const Place& end) const {
  if (amount.box == nullptr) return {end.id(), end.offset, amount.bytes};
  const uint64_t unit = bytes_in_unit(*this);
  format::Area area{end.id(), end.offset, unit * amount.box[0], amount.box[1], amount.box[2]};
  if (end.memory && end.memory->record.kind == format::MemoryKind::Image) {
    const format::Memory& image = end.memory->record;
    area.row_pitch = std::max(image.row_pitch, image.width * unit);
    area.slice_pitch = area.row_pitch * image.height;
  } else {
    area.row_pitch = end.row_pitch != 0 ? end.row_pitch : area.width;
    area.slice_pitch = end.slice_pitch != 0 ? end.slice_pitch : area.row_pitch * area.rows;
  }
  if (end.origin != nullptr)
    area.offset = end.origin[0] * unit + end.origin[1] * area.row_pitch + end.origin[2] * area.slice_pitch;
  return area;
}

format::Area Transfer::host_area(const Place& end) const {
  format::Area area = area_of(end);
  area.memory = 0;
  area.offset += reinterpret_cast<uintptr_t>(end.host) - end.offset;
  // Its layers are the box's rows.
  const auto& image = source.memory ? source.memory : target.memory;
  if (image && image->record.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY && end.slice_pitch != 0)
    area.row_pitch = end.slice_pitch;
  return area;
}

}  // namespace clc::layer
