#pragma once

#include <CL/cl.h>

#include <array>

#include "format/schema/records.hpp"

namespace clc::format {

// All of it, as the region of clEnqueueReadImage.
inline std::array<size_t, 3> whole_image(const Memory& image) {
  if (image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {image.width, image.layers, 1};
  return {image.width, image.height, image.depth * image.layers};
}

}  // namespace clc::format
