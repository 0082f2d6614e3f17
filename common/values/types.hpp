#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clc {

enum class Scalar : uint8_t { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF16, kF32, kF64, kPointer };

constexpr size_t kScalarKinds = static_cast<size_t>(Scalar::kPointer) + 1;

size_t size_of(Scalar scalar);
bool is_floating(Scalar scalar);
bool is_signed(Scalar scalar);
// As OpenCL C spells it: "uint", "half".
const char* name_of(Scalar scalar);

struct Type;
using TypeRef = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  uint64_t offset = 0;
  TypeRef type;
};

// How an OpenCL C value is laid out, with typedefs resolved.
struct Type {
  enum class Kind : uint8_t { kBytes, kScalar, kVector, kArray, kStruct };

  Kind kind = Kind::kBytes;     // kBytes: void, a union, or anything else with no one reading
  std::string name;             // canonical: "float4", "struct Particle"
  uint64_t size = 1;            // never 0; padding included, so a float3 takes 16
  Scalar scalar = Scalar::kU8;  // of a scalar, or of a vector's lanes
  uint64_t count = 1;           // a vector's lanes, or an array's elements
  TypeRef element;              // of an array
  std::vector<Field> fields;    // of a struct
};

TypeRef untyped_bytes();
TypeRef opaque_type(std::string name, uint64_t size);
// A scalar if `lanes` is 1.
TypeRef vector_type(Scalar scalar, uint64_t lanes = 1);
TypeRef array_type(TypeRef element, uint64_t count);
// With a fourth lane for each 3-vector, and bytes for the gaps in each struct.
TypeRef without_padding(const TypeRef& type);
// Whether any of its numbers is of that kind.
bool holds(const Type& type, Scalar scalar);
bool holds_floats(const Type& type);
// "float", "uint4", "unsigned char"; null for any other name.
TypeRef builtin_type(std::string_view name);

// What a declaration allows a kernel to do with an argument's memory.
enum class Access : uint8_t { kAny, kReadOnly, kWriteOnly };

struct Parameter {
  enum class Kind : uint8_t { kValue, kGlobal, kConstant, kLocal, kImage, kSampler, kPipe, kQueue };

  std::string name;
  std::string type_name;  // as declared: "real*"
  Kind kind = Kind::kValue;
  TypeRef type;  // never null: the value's type, or what a pointer points to
  Access access = Access::kAny;
};

struct Signature {
  std::vector<Parameter> parameters;
};

}  // namespace clc
