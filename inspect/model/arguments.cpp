#include "inspect/model/arguments.hpp"

#include <cmath>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "common/values/values.hpp"

namespace clc::inspect {
namespace {

using ArgumentKind = TypedArgument::Kind;

const char* kind_of_value(const Type& type) {
  switch (type.kind) {
    case Type::Kind::kScalar:
      return "scalar";
    case Type::Kind::kVector:
      return "vector";
    case Type::Kind::kBytes:
      return "bytes";
    default:
      return "struct";
  }
}

std::string extent_text(const Type& type, uint64_t size) {
  if (type.kind == Type::Kind::kBytes) return count_of(size, "byte");
  const uint64_t rest = size % type.size;
  return fmt::format("{} x {}{}", format_count(size / type.size), type.name,
                     rest == 0 ? "" : " and " + count_of(rest, "byte"));
}

std::string image_text(const format::Memory& image) {
  std::vector<uint64_t> extent{image.width, image.height, image.depth};
  while (extent.size() > 1 && extent.back() <= 1) extent.pop_back();
  return fmt::format("{}{} {} {}", format_work_size(extent),
                     image.layers > 1 ? fmt::format(" in {} layers", image.layers) : "",
                     constant_name(image.channel_order), constant_name(image.channel_type));
}

std::string pointer_text(const TypedArgument& pointer) {
  const std::string extent = extent_text(*pointer.type, pointer.memory->size);
  return pointer.offset == 0 ? extent : fmt::format("byte {} of {}", format_count(pointer.offset), extent);
}

Json scalar_json(Scalar scalar, const std::byte* from) {
  if (scalar == Scalar::kI64) return load<int64_t>(from);
  if (scalar == Scalar::kU64) return load<uint64_t>(from);
  if (scalar == Scalar::kPointer) return fmt::format("{:#x}", load<uint64_t>(from));
  const double value = scalar_as_double(scalar, from);
  if (!is_floating(scalar)) return static_cast<int64_t>(value);
  return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
}

}  // namespace

const char* kind_of(const TypedArgument& argument) {
  switch (argument.kind) {
    case ArgumentKind::kValue:
      return kind_of_value(*argument.type);
    case ArgumentKind::kLocal:
      return "local";
    case ArgumentKind::kNull:
      return "null";
    case ArgumentKind::kBuffer:
      return "buffer";
    case ArgumentKind::kImage:
      return "image";
    case ArgumentKind::kPointer:
      return "pointer";
    case ArgumentKind::kSampler:
      return "sampler";
    case ArgumentKind::kForeign:
      return "foreign";
    default:
      return "unset";
  }
}

std::string value_text(const TypedArgument& argument) {
  switch (argument.kind) {
    case ArgumentKind::kValue:
      return format_value(*argument.type, bytes_of(argument.bytes));
    case ArgumentKind::kLocal:
      return "local " + extent_text(*argument.type, argument.size);
    case ArgumentKind::kBuffer:
      return extent_text(*argument.type, argument.memory->size);
    case ArgumentKind::kImage:
      return image_text(*argument.memory);
    case ArgumentKind::kPointer:
      return pointer_text(argument);
    case ArgumentKind::kSampler:
      return fmt::format("{} {} {}", argument.sampler->normalized ? "normalized" : "unnormalized",
                         constant_name(argument.sampler->addressing),
                         constant_name(argument.sampler->filter));
    default:
      return kind_of(argument);
  }
}

Json value_json(const Type& type, ByteView bytes) {
  const bool is_narrow_pointer = type.scalar == Scalar::kPointer && type.size < sizeof(uint64_t);
  if (bytes.size() != type.size || type.kind == Type::Kind::kBytes || is_narrow_pointer) {
    return format_value(type, bytes);
  }
  if (type.kind == Type::Kind::kScalar) return scalar_json(type.scalar, bytes.data());
  if (type.kind == Type::Kind::kStruct) {
    Json fields = Json::object();
    for (const Field& field : type.fields) {
      const std::string name = field.name.empty() ? fmt::format("at{}", field.offset) : field.name;
      fields[name] = value_json(*field.type, bytes.subspan(field.offset, field.type->size));
    }
    return fields;
  }
  Json items = Json::array();
  for (uint64_t i = 0; i < type.count; ++i) {
    items.push_back(
        type.kind == Type::Kind::kVector
            ? scalar_json(type.scalar, &bytes[i * size_of(type.scalar)])
            : value_json(*type.element, bytes.subspan(i * type.element->size, type.element->size)));
  }
  return items;
}

Json argument_json(const TypedArgument& argument) {
  Json entry;
  entry["name"] = argument.name;
  entry["type"] = argument.type_name;
  entry["kind"] = kind_of(argument);
  Json& value = entry["value"];
  if (argument.kind == ArgumentKind::kValue) {
    value = value_json(*argument.type, bytes_of(argument.bytes));
  } else if (argument.kind != ArgumentKind::kNull && argument.kind != ArgumentKind::kUnset) {
    value = value_text(argument);
  }
  if (argument.kind == ArgumentKind::kLocal) entry["size"] = argument.size;
  if (argument.memory != nullptr) {
    entry["memory"] = argument.memory->id;
    entry["allocation"] = argument.memory->allocation;
    entry["offset"] = argument.memory->offset + argument.offset;
    entry["size"] = argument.memory->size - std::min(argument.offset, argument.memory->size);
    entry["flags"] = memory_flag_names(argument.memory->flags);
    entry["element"] = argument.type->name;
  }
  return entry;
}

std::string argument_list(const std::vector<TypedArgument>& arguments) {
  std::vector<std::string> pieces;
  pieces.reserve(arguments.size());
  for (const TypedArgument& argument : arguments) {
    std::string value =
        argument.memory == nullptr ? value_text(argument) : fmt::format("#{}", argument.memory->id);
    if (argument.memory != nullptr && argument.offset != 0) value += fmt::format("+{}", argument.offset);
    pieces.push_back(argument.name + "=" + value);
  }
  return join(pieces, ", ");
}

}  // namespace clc::inspect
