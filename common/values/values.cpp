#include "common/values/values.hpp"

#include <CL/cl_half.h>

#include <bit>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

// A struct may hold an array of any length.
constexpr uint64_t kShownArrayElements = 64;

std::string format_untyped(ByteView value) {
  if (value.size() == 1) return fmt::format("{:#04x}", static_cast<unsigned>(value[0]));
  std::vector<std::string> digits;
  for (const std::byte byte : value) digits.push_back(fmt::format("{:02x}", static_cast<unsigned>(byte)));
  return "<" + join(digits, " ") + ">";
}

}  // namespace

uint64_t scalar_bits(Scalar scalar, const std::byte* from) {
  const bool extend = is_signed(scalar);
  switch (size_of(scalar)) {
    case 1:
      return extend ? int64_t{load<int8_t>(from)} : load<uint8_t>(from);
    case 2:
      return extend ? int64_t{load<int16_t>(from)} : load<uint16_t>(from);
    case 4:
      return extend ? int64_t{load<int32_t>(from)} : load<uint32_t>(from);
    default:
      return load<uint64_t>(from);
  }
}

double scalar_as_double(Scalar scalar, const std::byte* from) {
  if (scalar == Scalar::kF32) return load<float>(from);
  if (scalar == Scalar::kF64) return load<double>(from);
  if (scalar == Scalar::kF16) return cl_half_to_float(load<cl_half>(from));
  const uint64_t bits = scalar_bits(scalar, from);
  return is_signed(scalar) ? static_cast<double>(static_cast<int64_t>(bits)) : static_cast<double>(bits);
}

uint64_t bits_of_float(Scalar scalar, double value) {
  return scalar == Scalar::kF16   ? cl_half_from_double(value, CL_HALF_RTE)
         : scalar == Scalar::kF32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                  : std::bit_cast<uint64_t>(value);
}

std::string format_scalar(Scalar scalar, const std::byte* from) {
  if (scalar == Scalar::kF16) return fmt::format("{:.5g}", scalar_as_double(scalar, from));
  if (scalar == Scalar::kF32) return fmt::format("{}", load<float>(from));
  if (scalar == Scalar::kF64) return fmt::format("{}", load<double>(from));
  const uint64_t bits = scalar_bits(scalar, from);
  if (scalar == Scalar::kPointer) return fmt::format("{:#x}", bits);
  return is_signed(scalar) ? std::to_string(static_cast<int64_t>(bits)) : std::to_string(bits);
}

std::string format_value(const Type& type, ByteView value) {
  if (value.size() != type.size) return format_untyped(value);
  std::vector<std::string> parts;
  switch (type.kind) {
    case Type::Kind::kBytes:
      break;
    case Type::Kind::kScalar:
      return format_scalar(type.scalar, value.data());
    case Type::Kind::kVector:
      for (uint64_t lane = 0; lane < type.count; ++lane) {
        parts.push_back(format_scalar(type.scalar, &value[lane * size_of(type.scalar)]));
      }
      return "(" + join(parts, ", ") + ")";
    case Type::Kind::kArray:
      for (uint64_t index = 0; index < std::min(type.count, kShownArrayElements); ++index) {
        const uint64_t size = type.element->size;
        parts.push_back(format_value(*type.element, value.subspan(index * size, size)));
      }
      if (parts.size() < type.count) parts.push_back(format_count(type.count - parts.size()) + " more");
      return "[" + join(parts, ", ") + "]";
    case Type::Kind::kStruct:
      for (const Field& field : type.fields) {
        parts.push_back(printable(field.name) + ": " +
                        format_value(*field.type, value.subspan(field.offset, field.type->size)));
      }
      return "{" + join(parts, ", ") + "}";
  }
  return format_untyped(value);
}

const Type& path_to(const Type& type, uint64_t offset, std::string& path) {
  if (type.kind == Type::Kind::kVector) path += fmt::format(".s{:x}", offset / size_of(type.scalar));
  if (type.kind == Type::Kind::kBytes && type.size > 1) path += fmt::format(" byte {}", offset);
  if (type.kind == Type::Kind::kArray) {
    path += fmt::format("[{}]", offset / type.element->size);
    return path_to(*type.element, offset % type.element->size, path);
  }
  for (const Field& field : type.fields) {
    if (offset < field.offset || offset - field.offset >= field.type->size) continue;
    path += "." + printable(field.name);
    return path_to(*field.type, offset - field.offset, path);
  }
  return type;
}

}  // namespace clc
