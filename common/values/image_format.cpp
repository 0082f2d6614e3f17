#include "common/values/image_format.hpp"

#include <CL/cl.h>
#include <CL/cl_gl.h>

#include "common/base/one_of.hpp"

namespace clc {
namespace {

// 0 for an unknown order. The channel that "x" stands for is stored too.
uint64_t channel_count(uint32_t channel_order) {
  switch (channel_order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
      return 1;
    case CL_RG:
    case CL_RA:
    case CL_Rx:
      return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB:
      return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_RGBx:
    case CL_sRGBx:
    case CL_sRGBA:
    case CL_sBGRA:
      return 4;
    default:
      return 0;
  }
}

TypeRef channels_of(Scalar scalar, uint64_t count) {
  // Unlike a 3-vector, three channels are not padded to four.
  return count == 3 ? array_type(vector_type(scalar), 3) : vector_type(scalar, count);
}

TypeRef known_pixel_type(uint32_t channel_order, uint32_t channel_type) {
  if (channel_order == CL_DEPTH_STENCIL) return vector_type(Scalar::kU32, channel_type == CL_FLOAT ? 2 : 1);
  const uint64_t count = channel_count(channel_order);
  if (count == 0) return nullptr;
  switch (channel_type) {
    case CL_SNORM_INT8:
    case CL_SIGNED_INT8:
      return channels_of(Scalar::kI8, count);
    case CL_UNORM_INT8:
    case CL_UNSIGNED_INT8:
      return channels_of(Scalar::kU8, count);
    case CL_SNORM_INT16:
    case CL_SIGNED_INT16:
      return channels_of(Scalar::kI16, count);
    case CL_UNORM_INT16:
    case CL_UNSIGNED_INT16:
      return channels_of(Scalar::kU16, count);
    case CL_SIGNED_INT32:
      return channels_of(Scalar::kI32, count);
    case CL_UNSIGNED_INT32:
      return channels_of(Scalar::kU32, count);
    case CL_HALF_FLOAT:
      return channels_of(Scalar::kF16, count);
    case CL_FLOAT:
      return channels_of(Scalar::kF32, count);
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
      return vector_type(Scalar::kU16);
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
    case CL_UNORM_INT24:
      return vector_type(Scalar::kU32);
    default:
      return nullptr;
  }
}

}  // namespace

size_t pixel_size(uint32_t channel_order, uint32_t channel_type) {
  const TypeRef type = known_pixel_type(channel_order, channel_type);
  return type ? type->size : 0;
}

bool fits_format(size_t size, uint32_t channel_order, uint32_t channel_type) {
  const size_t specified = pixel_size(channel_order, channel_type);
  // Drivers disagree on whether a channel that is not used takes room.
  const bool may_be_padded =
      is_one_of(channel_order, {CL_Rx, CL_RGx, CL_RGB, CL_RGBx, CL_sRGB, CL_sRGBx, CL_DEPTH_STENCIL});
  return specified == 0 || size == specified ||
         (may_be_padded && size <= 2 * specified && specified <= 2 * size);
}

TypeRef pixel_type(uint32_t channel_order, uint32_t channel_type) {
  const TypeRef type = known_pixel_type(channel_order, channel_type);
  return type ? type : untyped_bytes();
}

}  // namespace clc
