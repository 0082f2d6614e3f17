#pragma once

#include "common/values/types.hpp"
#include "format/read/process.hpp"

namespace clc {

// An argument, read in the light of its parameter's type.
struct TypedArgument {
  enum class Kind : uint8_t {
    kUnset,
    kValue,    // `bytes`: a scalar, vector or struct, even one that equals a handle
    kLocal,    // `size` bytes of local memory
    kNull,     // a null buffer or pointer
    kBuffer,   // `memory`
    kImage,    // `memory`
    kPointer,  // `offset` into `memory`, an allocation that has an address
    kSampler,  // `sampler`
    kForeign,  // a pipe, a device queue, or a pointer or handle that the capture knows nothing about
  };

  Kind kind = Kind::kUnset;
  std::string name;       // "arg2" if unknown
  std::string type_name;  // as declared; empty if unknown
  TypeRef type;           // never null: the value, a buffer's element or an image's pixel
  std::string bytes;
  uint64_t size = 0;
  uint64_t offset = 0;
  const format::Memory* memory = nullptr;
  const format::Sampler* sampler = nullptr;
  // Of a buffer or a pointer whose element type could not be worked out. A void* or a union has no reason.
  std::string why_untyped;
  Access access = Access::kAny;
};

// What clGetKernelArgInfo said.
using DriverParameters = decltype(format::Kernel::parameters);
Signature signature_from_driver(const DriverParameters& told);

// A signature with another number of parameters counts as none.
std::vector<TypedArgument> typed_arguments(const format::Process& process,
                                           std::span<const format::Argument> recorded,
                                           const std::optional<Signature>& signature);

}  // namespace clc
