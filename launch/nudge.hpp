#pragma once

#include "common/base/bytes.hpp"
#include "common/values/types.hpp"

namespace clc {

// Moves each floating-point number of an array one step up or down, at random but alike for equal seeds.
// Zeros, denormals and whole numbers stay, since they are often indices or flags.
void nudge(const Type& type, std::span<std::byte> bytes, uint64_t seed);

}  // namespace clc
