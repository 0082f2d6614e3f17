#include "launch/typed_argument.hpp"

#include <CL/cl.h>

#include "common/base/text.hpp"
#include "common/values/image_format.hpp"

namespace clc {
namespace {

using format::Argument;
using Kind = TypedArgument::Kind;

template <typename T>
const T* find_object(const std::map<format::Id, T>& objects, format::Id id) {
  const auto found = objects.find(id);
  return found != objects.end() ? &found->second : nullptr;
}

TypeRef pixel_type_of(const format::Memory& image) {
  const TypeRef type = pixel_type(image.channel_order, image.channel_type);
  return type->size == image.pixel_size ? type : untyped_bytes();
}

// All that can be said without a signature.
TypedArgument as_the_layer_saw(const format::Process& process, const Argument& argument) {
  TypedArgument typed{.kind = Kind::kForeign, .type = untyped_bytes(), .size = argument.size};
  const auto is_understood = [&](const format::Memory* memory) {
    return memory != nullptr && process.is_known(*memory);
  };
  switch (argument.kind) {
    case Argument::Kind::kUnknown:
      break;
    case Argument::Kind::kUnset:
      typed.kind = Kind::kUnset;
      break;
    case Argument::Kind::kValue:
      typed.kind = Kind::kValue;
      typed.bytes = argument.bytes;
      typed.size = argument.bytes.size();
      break;
    case Argument::Kind::kEmpty:
      // It may be a null buffer, but is set again by the same call either way.
      typed.kind = Kind::kLocal;
      break;
    case Argument::Kind::kMemory:
      typed.memory = find_object(process.memory, argument.id);
      if (!is_understood(typed.memory) || typed.memory->kind == format::MemoryKind::Pipe) break;
      typed.kind = typed.memory->kind == format::MemoryKind::Image ? Kind::kImage : Kind::kBuffer;
      if (typed.kind == Kind::kImage) typed.type = pixel_type_of(*typed.memory);
      break;
    case Argument::Kind::kSampler:
      typed.sampler = find_object(process.samplers, argument.id);
      if (typed.sampler != nullptr) typed.kind = Kind::kSampler;
      break;
    case Argument::Kind::kPointer:
      typed.memory = find_object(process.memory, argument.id);
      typed.offset = argument.offset;
      if (is_understood(typed.memory)) typed.kind = Kind::kPointer;
      if (argument.id == 0 && argument.offset == 0) typed.kind = Kind::kNull;
      break;
  }
  return typed;
}

void read_as_value(TypedArgument& typed, const TypeRef& type) {
  const bool taken_for_handle = typed.kind != Kind::kPointer && (typed.memory || typed.sampler);
  if (taken_for_handle && type->size == sizeof(uint64_t)) {
    const uint64_t handle = typed.memory != nullptr ? typed.memory->address : typed.sampler->handle;
    typed = {.kind = Kind::kValue,
             .type = type,
             .bytes = std::string(text_of(std::as_bytes(std::span(&handle, 1)))),
             .size = sizeof handle};
  }
  if (typed.kind == Kind::kValue && typed.bytes.size() == type->size) typed.type = type;
}

void read_as_parameter(TypedArgument& typed, const Parameter& parameter) {
  const bool is_pointer =
      parameter.kind == Parameter::Kind::kGlobal || parameter.kind == Parameter::Kind::kConstant;
  if (parameter.kind == Parameter::Kind::kValue) {
    read_as_value(typed, parameter.type);
  } else if (typed.kind == Kind::kValue) {
    const bool is_zero = typed.bytes.find_first_not_of('\0') == std::string::npos;
    typed.kind = is_pointer && is_zero ? Kind::kNull : Kind::kForeign;
  } else if (is_pointer && typed.kind == Kind::kLocal) {
    typed.kind = Kind::kNull;
  }
  if ((is_pointer || parameter.kind == Parameter::Kind::kLocal) && typed.kind != Kind::kImage) {
    typed.type = parameter.type;
  }
  typed.name = parameter.name;
  typed.access = parameter.access;
  typed.type_name = parameter.type_name;
}

Parameter parameter_from_driver(const format::DriverParameter& told) {
  const std::string_view name = trim(told.type_name);
  const TypeRef type = builtin_type(trim(name.substr(0, name.size() - (name.ends_with('*') ? 1 : 0))));
  Parameter parameter{told.name, told.type_name, Parameter::Kind::kValue, type ? type : untyped_bytes()};
  if (told.address_qualifier == CL_KERNEL_ARG_ADDRESS_GLOBAL) parameter.kind = Parameter::Kind::kGlobal;
  if (told.address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT) parameter.kind = Parameter::Kind::kConstant;
  if (told.address_qualifier == CL_KERNEL_ARG_ADDRESS_LOCAL) parameter.kind = Parameter::Kind::kLocal;
  if (name.starts_with("image") && name.ends_with("_t")) parameter.kind = Parameter::Kind::kImage;
  if (name == "sampler_t") parameter.kind = Parameter::Kind::kSampler;
  if (name == "queue_t") parameter.kind = Parameter::Kind::kQueue;
  return parameter;
}

}  // namespace

Signature signature_from_driver(const DriverParameters& told) {
  Signature signature;
  for (const auto& parameter : told) signature.parameters.push_back(parameter_from_driver(*parameter));
  return signature;
}

std::vector<TypedArgument> typed_arguments(const format::Process& process, std::span<const Argument> recorded,
                                           const std::optional<Signature>& signature) {
  const bool is_known = signature && signature->parameters.size() == recorded.size();
  std::vector<TypedArgument> typed;
  for (size_t index = 0; index < recorded.size(); ++index) {
    TypedArgument& argument = typed.emplace_back(as_the_layer_saw(process, recorded[index]));
    if (is_known) read_as_parameter(argument, signature->parameters[index]);
    if (argument.name.empty()) argument.name = fmt::format("arg{}", index);
  }
  return typed;
}

}  // namespace clc
