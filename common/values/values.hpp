#pragma once

#include <string>

#include "common/base/bytes.hpp"
#include "common/values/types.hpp"

namespace clc {

// "42", "(1, 2.5, 3)", "{mass: 1.5, id: 7}"; hexadecimal for untyped bytes, or if the size is not the type's.
std::string format_value(const Type& type, ByteView value);

std::string format_scalar(Scalar scalar, const std::byte* from);

// The scalar's bits; a signed integer's are sign-extended.
uint64_t scalar_bits(Scalar scalar, const std::byte* from);

// The scalar at `from`.
double scalar_as_double(Scalar scalar, const std::byte* from);

// The nearest half, float or double.
uint64_t bits_of_float(Scalar scalar, double value);

// Adds to `path` where the scalar at `offset` is in a value, as ".position.s2", and returns the innermost
// type that holds it.
const Type& path_to(const Type& type, uint64_t offset, std::string& path);

}  // namespace clc
