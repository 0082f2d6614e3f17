#pragma once

#include <string>

#include "common/bytes.hpp"
#include "common/types.hpp"

namespace clc {

// "42", "(1, 2.5, 3)", "{mass: 1.5, id: 7}"; hexadecimal for untyped bytes, or if the size is not the type's.
std::string format_value(const Type& type, ByteView value);

// The scalar at `from`.
double scalar_as_double(Scalar scalar, const std::byte* from);

}  // namespace clc
