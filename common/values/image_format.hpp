#pragma once

#include <cstdint>

#include "common/values/types.hpp"

namespace clc {

// The bytes of one pixel, for a cl_channel_order and a cl_channel_type; 0 if the format is unknown.
size_t pixel_size(uint32_t channel_order, uint32_t channel_type);

// Whether a driver could store a pixel of this format in `size` bytes.
bool fits_format(size_t size, uint32_t channel_order, uint32_t channel_type);

// One pixel as stored: floating-point channels are floats, and all others integers.
TypeRef pixel_type(uint32_t channel_order, uint32_t channel_type);

}  // namespace clc
