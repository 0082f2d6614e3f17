#include "replay/worker/images.hpp"

#include <algorithm>

namespace clc::replay {
namespace {

// Asked beforehand, because some drivers accept any format and abort when a kernel uses it.
void require_format(const Device& device, const format::Memory& image, cl_mem_flags flags) {
  cl_uint count = 0;
  clGetSupportedImageFormats(device.context.get(), flags, image.image_type, 0, nullptr, &count);
  std::vector<cl_image_format> formats(count);
  clGetSupportedImageFormats(device.context.get(), flags, image.image_type, count, formats.data(), nullptr);
  const bool supported = std::ranges::any_of(formats, [&](const cl_image_format& format) {
    return format.image_channel_order == image.channel_order &&
           format.image_channel_data_type == image.channel_type;
  });
  if (supported) return;
  cannot_run_here("the device lacks the image format {} {} for {}", constant_name(image.channel_order),
                  constant_name(image.channel_type), constant_name(image.image_type));
}

}  // namespace

MemoryHandle create_image(const Device& device, const format::Memory& image, cl_mem_flags flags,
                          cl_mem beneath) {
  require_format(device, image, flags);
  const bool flat_over_other = beneath != nullptr && image.image_type == CL_MEM_OBJECT_IMAGE2D;
  if (flat_over_other && !device.has("cl_khr_image2d_from_buffer") && device.version / 100 != 2) {
    cannot_run_here(
        "the device lacks cl_khr_image2d_from_buffer, and the launch uses the image's memory in two ways");
  }
  const cl_image_format format{image.channel_order, image.channel_type};
  cl_image_desc shape{};
  shape.image_type = image.image_type;
  shape.image_width = image.width;
  shape.image_height = image.height;
  shape.image_depth = image.depth;
  shape.image_array_size = image.layers;
  shape.image_row_pitch = flat_over_other ? image.row_pitch : 0;
  shape.buffer = beneath;
  MemoryHandle made(create(fmt::format("create a {}x{}x{} {}", image.width, image.height,
                                       image.depth * image.layers, constant_name(image.image_type)),
                           clCreateImage, device.context.get(), flags, &format, &shape, nullptr));
  const auto pixel = query<size_t>(clGetImageInfo, made.get(), CL_IMAGE_ELEMENT_SIZE);
  if (pixel != 0 && pixel != image.pixel_size)
    cannot_run_here("an image's pixels take {} bytes here, and took {} when they were captured", pixel,
                    image.pixel_size);
  return made;
}

}  // namespace clc::replay
