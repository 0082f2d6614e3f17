#include "common/values/types.hpp"

#include <algorithm>
#include <array>

#include "common/base/fmt.hpp"

namespace clc {
namespace {

struct ScalarTraits {
  const char* name;
  const char* c_name;
  size_t size;
};

// In the order of Scalar.
constexpr std::array<ScalarTraits, 12> kScalarTraits{{
    {"char", "signed char", 1},
    {"uchar", "unsigned char", 1},
    {"short", "short", 2},
    {"ushort", "unsigned short", 2},
    {"int", "int", 4},
    {"uint", "unsigned int", 4},
    {"long", "long", 8},
    {"ulong", "unsigned long", 8},
    {"half", "half", 2},
    {"float", "float", 4},
    {"double", "double", 8},
    {"pointer", "pointer", 8},
}};

const ScalarTraits& traits_of(Scalar scalar) { return kScalarTraits[static_cast<size_t>(scalar)]; }

}  // namespace

size_t size_of(Scalar scalar) { return traits_of(scalar).size; }

const char* name_of(Scalar scalar) { return traits_of(scalar).name; }

bool is_floating(Scalar scalar) {
  return scalar == Scalar::kF16 || scalar == Scalar::kF32 || scalar == Scalar::kF64;
}

bool is_signed(Scalar scalar) {
  return scalar == Scalar::kI8 || scalar == Scalar::kI16 || scalar == Scalar::kI32 || scalar == Scalar::kI64;
}

TypeRef untyped_bytes() { return opaque_type("bytes", 1); }

TypeRef opaque_type(std::string name, uint64_t size) {
  return std::make_shared<Type>(Type{.name = std::move(name), .size = size});
}

TypeRef vector_type(Scalar scalar, uint64_t lanes) {
  return std::make_shared<Type>(Type{
      .kind = lanes == 1 ? Type::Kind::kScalar : Type::Kind::kVector,
      .name = lanes == 1 ? name_of(scalar) : fmt::format("{}{}", name_of(scalar), lanes),
      .size = size_of(scalar) * (lanes == 3 ? 4 : lanes),
      .scalar = scalar,
      .count = lanes,
  });
}

TypeRef without_padding(const TypeRef& type) {
  if (type->kind == Type::Kind::kVector && type->count == 3) return vector_type(type->scalar, 4);
  if (type->kind == Type::Kind::kArray) return array_type(without_padding(type->element), type->count);
  if (type->kind != Type::Kind::kStruct) return type;
  Type filled = *type;
  filled.fields.clear();
  uint64_t end = 0;
  const auto fill_up_to = [&](uint64_t offset) {
    if (offset > end) filled.fields.push_back({"(padding)", end, opaque_type("bytes", offset - end)});
  };
  for (const Field& field : type->fields) {
    fill_up_to(field.offset);
    filled.fields.push_back({field.name, field.offset, without_padding(field.type)});
    end = std::max(end, field.offset + field.type->size);
  }
  fill_up_to(type->size);
  return std::make_shared<Type>(std::move(filled));
}

TypeRef array_type(TypeRef element, uint64_t count) {
  std::string name = element->name;
  name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", count));
  const uint64_t size = element->size * count;
  return std::make_shared<Type>(Type{.kind = Type::Kind::kArray,
                                     .name = std::move(name),
                                     .size = size,
                                     .count = count,
                                     .element = std::move(element)});
}

bool holds(const Type& type, Scalar scalar) {
  if (type.element) return holds(*type.element, scalar);
  if (type.kind != Type::Kind::kStruct) return type.kind != Type::Kind::kBytes && type.scalar == scalar;
  return std::ranges::any_of(type.fields, [&](const Field& field) { return holds(*field.type, scalar); });
}

bool holds_floats(const Type& type) {
  return holds(type, Scalar::kF32) || holds(type, Scalar::kF64) || holds(type, Scalar::kF16);
}

TypeRef builtin_type(std::string_view name) {
  for (size_t index = 0; index < static_cast<size_t>(Scalar::kPointer); ++index) {
    const auto scalar = static_cast<Scalar>(index);
    const std::string_view own_name = name_of(scalar);
    if (name == own_name || name == traits_of(scalar).c_name) return vector_type(scalar);
    if (!name.starts_with(own_name)) continue;
    for (const uint64_t lanes : {2, 3, 4, 8, 16}) {
      if (name.substr(own_name.size()) == std::to_string(lanes)) return vector_type(scalar, lanes);
    }
  }
  return nullptr;
}

}  // namespace clc
