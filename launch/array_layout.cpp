#include "launch/array_layout.hpp"

#include <CL/cl.h>

#include <set>

#include "common/base/json.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

constexpr size_t kMaxDtypeLength = 1 << 20;

void add_axis(ArrayLayout& layout, uint64_t count, uint64_t stride) {
  layout.shape.push_back(count);
  layout.strides.push_back(stride);
}

bool has_three_lanes(const Type& type) { return type.kind == Type::Kind::kVector && type.count == 3; }

// Behind the axes that `layout` has, adds those of the type, and its innermost element.
ArrayLayout with_element(ArrayLayout layout, const Type& type, bool is_outermost = true);

std::string record_dtype(const Type& type) {
  std::string entries;
  std::set<std::string> names{""};
  uint64_t end = 0;
  const auto pad_to = [&](uint64_t offset) {
    if (offset > end) entries += fmt::format("('', '|V{}'), ", offset - end);
  };
  for (const Field& field : type.fields) {
    pad_to(field.offset);
    const ArrayLayout own = with_element({}, *field.type);
    end = field.offset + field.type->size - (has_three_lanes(*field.type) ? own.item_size : 0);
    std::string name = field.name;
    while (!names.insert(name).second) name += "_";
    entries += fmt::format("({}, {}{}), ", json_text(name), own.dtype,
                           own.shape.empty() ? "" : ", " + own.shape_literal());
    if (entries.size() > kMaxDtypeLength) fail("{} has too many fields for NumPy", printable(type.name));
  }
  pad_to(type.size);
  return "[" + entries + "]";
}

ArrayLayout with_element(ArrayLayout layout, const Type& type, bool is_outermost) {
  if (type.kind == Type::Kind::kArray) {
    add_axis(layout, type.count, type.element->size);
    return with_element(std::move(layout), *type.element, false);
  }
  const bool is_record = type.kind == Type::Kind::kStruct;
  layout.item_size = is_record ? type.size : size_of(type.scalar);
  layout.dtype =
      is_record ? record_dtype(type) : fmt::format("'<{}{}'", kind_letter(type.scalar), layout.item_size);
  // A record's field has no strides, so an array in it keeps its vectors' fourth lanes.
  if (type.size > layout.item_size)
    add_axis(layout, is_outermost && has_three_lanes(type) ? 3 : type.size / layout.item_size,
             layout.item_size);
  return layout;
}

ArrayLayout image_layout(const format::Memory& image, const Type& pixel, uint64_t size) {
  const uint64_t planes = std::max(image.depth, image.layers);
  uint64_t row = 0;
  uint64_t rows = 0;
  uint64_t span = 0;
  if (__builtin_mul_overflow(image.width, image.pixel_size, &row) ||
      __builtin_mul_overflow(image.height, planes, &rows) || row == 0 || rows == 0 || row > size ||
      __builtin_mul_overflow(rows - 1, std::max(image.row_pitch, row), &span) || span > size - row) {
    fail("an image's shape does not fit its data");
  }
  const uint64_t pitch = std::max(image.row_pitch, row);
  ArrayLayout layout;
  const uint32_t kind = image.image_type;
  const bool is_solid = kind == CL_MEM_OBJECT_IMAGE3D || kind == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  if (is_solid || kind == CL_MEM_OBJECT_IMAGE1D_ARRAY) add_axis(layout, planes, pitch * image.height);
  if (is_solid || kind == CL_MEM_OBJECT_IMAGE2D) add_axis(layout, image.height, pitch);
  add_axis(layout, image.width, image.pixel_size);
  if (pixel.size != image.pixel_size) add_axis(layout, image.pixel_size / pixel.size, pixel.size);
  return with_element(std::move(layout), pixel);
}

void pack_from(const ArrayLayout& layout, size_t axis, std::string_view stored, std::string& into) {
  uint64_t dense = layout.item_size;
  size_t first_dense = layout.shape.size();
  while (first_dense > axis && layout.strides[first_dense - 1] == dense) dense *= layout.shape[--first_dense];
  if (first_dense == axis) return void(into += stored.substr(0, dense));
  for (uint64_t i = 0; i < layout.shape[axis]; ++i)
    pack_from(layout, axis + 1, stored.substr(i * layout.strides[axis]), into);
}

}  // namespace

ArrayLayout ArrayLayout::of_memory(const Type& type, const format::Memory* memory, uint64_t size) {
  if (memory != nullptr && memory->kind == format::MemoryKind::Image)
    return image_layout(*memory, type, size);
  return with_element({.shape = {size / type.size}, .strides = {type.size}}, type);
}

ArrayLayout ArrayLayout::of_value(const TypedArgument& argument) {
  const uint64_t size = argument.bytes.size();
  return argument.type->size == size ? with_element({}, *argument.type)
                                     : of_memory(*untyped_bytes(), nullptr, size);
}

std::string ArrayLayout::shape_literal() const {
  std::string text;
  for (const uint64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

std::string ArrayLayout::packed(std::string_view stored) const {
  std::string items;
  pack_from(*this, 0, stored, items);
  return items;
}

}  // namespace clc
