#pragma once

#include "common/base/bytes.hpp"
#include "common/values/types.hpp"

namespace clc {

// Reads a scalar or a vector as C or format_value writes it: "0x10", "2.5f", "(1, 2, 3)". One number fills
// every lane. Throws Error if it does not fit the type.
void parse_value(const Type& type, std::string_view text, std::span<std::byte> into);

}  // namespace clc
