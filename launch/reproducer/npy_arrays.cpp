#include <CL/cl.h>

#include <set>

#include "common/base/error.hpp"
#include "common/base/json.hpp"
#include "common/base/text.hpp"
#include "launch/reproducer/field_table.hpp"
#include "launch/reproducer/writers.hpp"

namespace clc::reproducer {
namespace {

using Shape = std::vector<uint64_t>;

constexpr size_t kMaxDtypeLength = 1 << 20;

std::string shape_tuple(const Shape& shape) {
  std::string text;
  for (const uint64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

// Returns NumPy's description of the innermost element, and adds the axes around it to `shape`.
std::string dtype_of(const Type& type, Shape& shape);

std::string record_dtype(const Type& type) {
  std::string entries;
  std::set<std::string> names{""};
  uint64_t end = 0;
  const auto pad_to = [&](uint64_t offset) {
    if (offset > end) entries += fmt::format("('', '|V{}'), ", offset - end);
  };
  for (const Field& field : type.fields) {
    pad_to(field.offset);
    Shape shape;
    const std::string dtype = dtype_of(*field.type, shape);
    end = field.offset + field.type->size;
    if (field.type->kind == Type::Kind::kVector && field.type->count == 3) {
      shape = {3};
      end -= size_of(field.type->scalar);
    }
    std::string name = field.name;
    while (!names.insert(name).second) name += "_";
    entries +=
        fmt::format("({}, {}{}), ", json_text(name), dtype, shape.empty() ? "" : ", " + shape_tuple(shape));
    if (entries.size() > kMaxDtypeLength) fail("{} has too many fields for NumPy", printable(type.name));
  }
  pad_to(type.size);
  return "[" + entries + "]";
}

std::string dtype_of(const Type& type, Shape& shape) {
  if (type.kind == Type::Kind::kStruct) return record_dtype(type);
  if (type.kind == Type::Kind::kArray) {
    shape.push_back(type.count);
    return dtype_of(*type.element, shape);
  }
  const size_t size = size_of(type.scalar);
  if (type.size > size) shape.push_back(type.size / size);
  return fmt::format("'<{}{}'", kind_letter(type.scalar), size);
}

// The first `kept` bytes of each of `count` rows.
std::string without_padding(std::string_view data, uint64_t count, uint64_t pitch, uint64_t kept) {
  std::string packed;
  for (uint64_t row = 0; row < count; ++row) packed += data.substr(row * pitch, kept);
  return packed;
}

std::string npy_file(const Type& type, Shape shape, std::string data) {
  const std::string dtype = dtype_of(type, shape);
  if (type.kind == Type::Kind::kVector && type.count == 3) {
    shape.back() = 3;
    data = without_padding(data, data.size() / type.size, type.size, type.size / 4 * 3);
  }
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", dtype, shape_tuple(shape));
  // Version 3.0 is 2.0 with its header in UTF-8. The data starts at a multiple of 64.
  const bool is_ascii = std::ranges::all_of(header, [](unsigned char letter) { return letter < 0x80; });
  const std::string_view magic(is_ascii ? "\x93NUMPY\x02\x00" : "\x93NUMPY\x03\x00", 8);
  header.append(63 - (magic.size() + sizeof(uint32_t) + header.size()) % 64, ' ').push_back('\n');
  const auto length = static_cast<uint32_t>(header.size());
  return std::string(magic).append(text_of(std::as_bytes(std::span(&length, 1)))).append(header).append(data);
}

std::string image_npy_file(const format::Memory& image, const Type& pixel, std::string_view data) {
  const uint64_t planes = std::max(image.depth, image.layers);
  uint64_t row = 0;
  uint64_t rows = 0;
  uint64_t span = 0;
  if (__builtin_mul_overflow(image.width, image.pixel_size, &row) ||
      __builtin_mul_overflow(image.height, planes, &rows) || row == 0 || rows == 0 || row > data.size() ||
      __builtin_mul_overflow(rows - 1, std::max(image.row_pitch, row), &span) || span > data.size() - row) {
    fail("an image's shape does not fit its data");
  }
  Shape shape;
  const uint32_t kind = image.image_type;
  const bool is_solid = kind == CL_MEM_OBJECT_IMAGE3D || kind == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  if (is_solid || kind == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.push_back(planes);
  if (is_solid || kind == CL_MEM_OBJECT_IMAGE2D) shape.push_back(image.height);
  shape.push_back(image.width);
  if (pixel.size != image.pixel_size) shape.push_back(image.pixel_size);
  return npy_file(pixel, shape, without_padding(data, rows, std::max(image.row_pitch, row), row));
}

void write_stretch(const LaunchPlan& plan, const Stretch& stretch, Moment moment, OutputFolder& folder) {
  const std::string stem = stretch.stem_at(moment);
  const std::vector<std::byte> bytes = stretch.read(moment);
  const format::Memory* view = stretch.argument ? plan.arguments[*stretch.argument].memory : nullptr;
  if (view != nullptr && view->kind == format::MemoryKind::Image) {
    return folder.write(stem + ".npy", image_npy_file(*view, *stretch.type, text_of(bytes)));
  }
  const uint64_t count = bytes.size() / stretch.type->size;
  const std::string tail(text_of(bytes).substr(count * stretch.type->size));
  folder.write(stem + ".npy", npy_file(*stretch.type, {count},
                                       std::string(text_of(bytes).substr(0, bytes.size() - tail.size()))));
  if (!tail.empty()) folder.write(stem + ".tail.npy", npy_file(*untyped_bytes(), {tail.size()}, tail));
}

}  // namespace

void write_npy_arrays(const LaunchPlan& plan, OutputFolder& folder) {
  std::string index = join(plan.description(), "\n") + "\n\n";
  for (size_t position = 0; position < plan.arguments.size(); ++position) {
    const TypedArgument& argument = plan.arguments[position];
    const bool is_value = argument.kind == TypedArgument::Kind::kValue;
    const bool has_memory = argument.memory != nullptr && argument.kind != TypedArgument::Kind::kForeign;
    index += fmt::format("arg{}: {}{}\n", position, plan.declaration(position),
                         is_value || has_memory ? "" : " (no data)");
    if (!is_value) continue;
    const Shape shape = argument.type->size == argument.bytes.size() ? Shape{} : Shape{argument.bytes.size()};
    folder.write(fmt::format("arg{}.npy", position), npy_file(*argument.type, shape, argument.bytes));
  }
  for (const Stretch& each : plan.stretches) {
    const Stretch stretch{each.as_indexed(), each.stem, each.allocation};
    if (!stretch.argument)
      index += stretch.stem + ": " +
               (stretch.role == MemoryRange::Role::kBeforePointer
                    ? comment_text(stretch.name)
                    : "memory that the kernel can reach through no argument") +
               "\n";
    write_stretch(plan, stretch, Moment::kBefore, folder);
    if (stretch.after) write_stretch(plan, stretch, Moment::kAfter, folder);
  }
  if (const std::string reason = plan.why_unverifiable(); !reason.empty()) {
    index += "\nNote: " + comment_text(reason) + "\n";
  }
  folder.write("README.txt", index);
}

}  // namespace clc::reproducer
