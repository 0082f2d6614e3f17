// Buffers and images start as garbage, and a buffer's storage is never the host's.
#include <sys/random.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "tests/gpu_like/mirrors.hpp"

namespace gpu_like {
namespace {

// It states the first, allows the second, and any size with Intel's flag.
constexpr cl_ulong kStatedLimit = 32 << 20;
constexpr cl_ulong kTrueLimit = 64 << 20;
constexpr cl_mem_flags kUnrestrictedSize = 1 << 23;
constexpr cl_uint kPitchPixels = 256;

constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem create_buffer(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                     void* host, cl_int* status) {
  if (size > kTrueLimit && (flags & kUnrestrictedSize) == 0)
    return refuse<cl_mem>(CL_INVALID_BUFFER_SIZE, status);
  if ((flags & CL_MEM_EXT_HOST_PTR_QCOM) != 0) host = static_cast<cl_mem_ion_host_ptr*>(host)->ion_hostptr;
  flags &= ~(kUnrestrictedSize | CL_MEM_EXT_HOST_PTR_QCOM);

  // Maps are made of reads and writes, which the host's flags would forbid.
  const bool is_apart =
      (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)) == 0 &&
      ((flags & CL_MEM_USE_HOST_PTR) == 0 || !is_svm_or_usm(host));
  const bool is_mirrored =
      is_apart && (flags & (kHostPointerFlags | CL_MEM_ALLOC_HOST_PTR)) == CL_MEM_USE_HOST_PTR;
  const cl_mem_flags asked = flags;
  Mirror mirror{is_apart, is_mirrored ? static_cast<char*>(host) : nullptr};
  if (is_mirrored) flags ^= kHostPointerFlags;
  if (host != nullptr) to_device += size;
  std::vector<char> garbage(host == nullptr && (flags & kHostPointerFlags) == 0 ? size : 0);
  if (!garbage.empty()) {
    fill_with_garbage(host = garbage.data(), size);
    flags |= CL_MEM_COPY_HOST_PTR;
  }
  cl_mem buffer = properties != nullptr
                      ? real.clCreateBufferWithProperties(context, properties, flags, size, host, status)
                      : real.clCreateBuffer(context, flags, size, host, status);
  mirror.swapped_flags = flags ^ asked;
  the<Mirrors>().set(buffer, mirror);
  return buffer;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
  cl_mem part = real.clCreateSubBuffer(parent, flags, type, region, status);
  Mirror mirror = the<Mirrors>().of(parent);
  if (part != nullptr && mirror.host != nullptr)
    mirror.host += static_cast<const cl_buffer_region*>(region)->origin;
  the<Mirrors>().set(part, mirror);
  return part;
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* given, void* host, cl_int* status) {
  constexpr size_t kLargestPixel = 16;
  cl_mem image = real.clCreateImage(context, flags, format, given, host, status);
  if (image == nullptr) return nullptr;
  cl_image_desc shape = *given;
  std::vector<char> garbage;
  if (shape.buffer != nullptr && shape.image_type == CL_MEM_OBJECT_IMAGE2D && shape.image_row_pitch == 0 &&
      ask<cl_mem_object_type>(real.clGetMemObjectInfo, shape.buffer, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER) {
    // As AMD's driver does.
    shape.image_row_pitch = (shape.image_width + kPitchPixels - 1) / kPitchPixels * kPitchPixels *
                            ask<size_t>(real.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
  } else if (shape.buffer == nullptr && host == nullptr) {
    size_t size = kLargestPixel * shape.image_width;
    for (const cl_image_info extent : {CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE})
      size *= std::max<size_t>(ask<size_t>(real.clGetImageInfo, image, extent), 1);
    garbage.resize(size);
    fill_with_garbage(host = garbage.data(), size);
    flags |= CL_MEM_COPY_HOST_PTR;
  } else {
    if (host != nullptr) to_device += ask<size_t>(real.clGetMemObjectInfo, image, CL_MEM_SIZE);
    return image;
  }
  real.clReleaseMemObject(image);
  return real.clCreateImage(context, flags, format, &shape, host, status);
}

cl_int memory_info(cl_mem memory, cl_mem_info name, size_t room, void* value, size_t* size) {
  const cl_int status = real.clGetMemObjectInfo(memory, name, room, value, size);
  if (status != CL_SUCCESS || value == nullptr ||
      ask<cl_mem_object_type>(real.clGetMemObjectInfo, memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    return status;
  const Mirror mirror = the<Mirrors>().of(memory);
  if (name == CL_MEM_FLAGS) *static_cast<cl_mem_flags*>(value) ^= mirror.swapped_flags;
  if (name == CL_MEM_HOST_PTR && mirror.host != nullptr) *static_cast<void**>(value) = mirror.host;
  return status;
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
  const cl_int status = real.clGetDeviceInfo(device, name, room, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *static_cast<cl_ulong*>(value) = kStatedLimit;
  if (name == CL_DEVICE_IMAGE_PITCH_ALIGNMENT && *static_cast<cl_uint*>(value) != 0)
    *static_cast<cl_uint*>(value) = kPitchPixels;
  return status;
}

}  // namespace

void fill_with_garbage(void* memory, size_t size) {
  auto* const bytes = static_cast<char*>(memory);
  // A prime, so that no two chunks of a snapshot are alike.
  size_t filled = std::max<ssize_t>(getrandom(bytes, std::min<size_t>(size, 251), 0), 1);
  for (; filled < size; filled *= 2) std::memcpy(bytes + filled, bytes, std::min(filled, size - filled));
}

void add_own_memory() {
  table->clCreateBufferWithProperties = create_buffer;
  table->clCreateBuffer = [](cl_context context, auto... rest) {
    return create_buffer(context, nullptr, rest...);
  };
  table->clCreateSubBuffer = create_sub_buffer;
  table->clCreateImage = create_image;
  table->clGetMemObjectInfo = memory_info;
  table->clGetDeviceInfo = device_info;
}

}  // namespace gpu_like
