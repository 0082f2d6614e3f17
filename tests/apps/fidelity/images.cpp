// Images of every type and pitch, alone and over other memory.
#include <array>

#include "tests/apps/fidelity/cases.hpp"

namespace {

// Each `add_` kernel adds 1 to every channel, in all but the last column of its output.
constexpr const char* kImageSource = R"(
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define X (int)get_global_id(0)
#define XY (int2)(X, (int)get_global_id(1))
#define XYZ (int4)(XY, (int)get_global_id(2), 0)
#define ADD(name, type, at) \
  kernel void name(read_only type in, write_only type out) { write_imageui(out, at, read_imageui(in, at) + 1); }
ADD(add_1d, image1d_t, X)
ADD(add_1d_buffer, image1d_buffer_t, X)
ADD(add_1d_array, image1d_array_t, XY)
ADD(add_2d, image2d_t, XY)
ADD(add_2d_array, image2d_array_t, XYZ)
ADD(add_3d, image3d_t, XYZ)
kernel void paint_white(write_only image2d_t out) { write_imagef(out, (int2)0, (float4)1); }
kernel void first_alpha(read_only image2d_t in, global uint* out) { *out = rint(read_imagef(in, (int2)0).w * 255); }
)";

constexpr cl_image_format kRgba8{CL_RGBA, CL_UNSIGNED_INT8};
constexpr size_t kImageOrigin[] = {0, 0, 0};
constexpr cl_uint kOneInEachChannel = 0x01010101;

struct ImageType {
  cl_mem_object_type type;
  const char* kernel;
  std::array<size_t, 3> region;

  size_t pixels() const { return region[0] * region[1] * region[2]; }
  cl_image_desc description() const {
    const size_t layers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY   ? region[1]
                          : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? region[2]
                                                                : 0;
    return {type, region[0], type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : region[1],
            type == CL_MEM_OBJECT_IMAGE3D ? region[2] : 1, layers};
  }
};

constexpr ImageType k1d{CL_MEM_OBJECT_IMAGE1D, "add_1d", {5, 1, 1}};
constexpr ImageType k1dBuffer{CL_MEM_OBJECT_IMAGE1D_BUFFER, "add_1d_buffer", {5, 1, 1}};
constexpr ImageType k1dArray{CL_MEM_OBJECT_IMAGE1D_ARRAY, "add_1d_array", {5, 3, 1}};
constexpr ImageType k2d{CL_MEM_OBJECT_IMAGE2D, "add_2d", {5, 3, 1}};
constexpr ImageType k2dArray{CL_MEM_OBJECT_IMAGE2D_ARRAY, "add_2d_array", {5, 3, 2}};
constexpr ImageType k3d{CL_MEM_OBJECT_IMAGE3D, "add_3d", {5, 3, 2}};

// An RGBA image of one word a pixel, and what it must hold.
struct Image {
  const ImageType& type;
  cl_mem memory;
  Words model;
};

// No channel overflows when 1 is added a few times.
Words fresh_pixels(size_t count) {
  Words pixels = fresh_words(count);
  for (cl_uint& pixel : pixels) pixel &= 0x7f7f7f7f;
  return pixels;
}

Image tight_image(Session& cl, const ImageType& type, cl_mem_flags flags = 0) {
  Words pixels = fresh_pixels(type.pixels());
  const cl_image_desc description = type.description();
  return {type,
          clCreateImage(cl.context, flags | CL_MEM_COPY_HOST_PTR, &kRgba8, &description, pixels.data(),
                        Checked()),
          pixels};
}

Image padded_image(Session& cl, const ImageType& type, cl_mem_flags flags) {
  const auto [width, height, depth] = type.region;
  const size_t row = width + 11;
  const size_t slice = row * (height + 2);
  cl_image_desc description = type.description();
  description.image_row_pitch = row * sizeof(cl_uint);
  if (&type != &k2d) description.image_slice_pitch = (&type == &k1dArray ? row : slice) * sizeof(cl_uint);
  const Words pixels = fresh_pixels(type.pixels());
  auto* host = new cl_uint[slice * depth]();  // the driver's for as long as the process lives
  for (size_t i = 0; i < pixels.size(); ++i)
    host[i / width / height * slice + i / width % height * row + i % width] = pixels[i];
  return {type, clCreateImage(cl.context, flags, &kRgba8, &description, host, Checked()), pixels};
}

Image image_over(Session& cl, const ImageType& type, const View& buffer, size_t row_words) {
  cl_image_desc description = type.description();
  description.buffer = buffer.memory;
  if (&type == &k2d) description.image_row_pitch = row_words * sizeof(cl_uint);
  Words pixels(type.pixels());
  for (size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = buffer.model[i / type.region[0] * row_words + i % type.region[0]];
  return {type, clCreateImage(cl.context, 0, &kRgba8, &description, nullptr, Checked()), pixels};
}

View pixel_buffer(Session& cl, size_t count) {
  View buffer = cl.buffer(count);
  check(clEnqueueWriteBuffer(cl.queue, buffer.memory, CL_TRUE, 0, buffer.size(),
                             buffer.assign(fresh_pixels(count)), 0, nullptr, nullptr));
  return buffer;
}

void add_one(Session& cl, const Image& in, Image& out) {
  static cl_program program = cl.build(cl.program(kImageSource));
  cl_kernel kernel = kernel_of(program, in.type.kernel);
  set_arguments(kernel, in.memory, out.memory);
  const auto [width, height, depth] = in.type.region;
  cl.launch(kernel, {width - 1, height, depth});
  for (size_t i = 0; i < in.model.size(); ++i)
    if (i % width != width - 1) out.model[i] = in.model[i] + kOneInEachChannel;
  expect({{0, bytes_of(in.model)}, {1, bytes_of(out.model)}});
}

void verify_image(Session& cl, const Image& image, Here here = {}) {
  Words pixels(image.model.size());
  check(clEnqueueReadImage(cl.queue, image.memory, CL_TRUE, kImageOrigin, image.type.region.data(), 0, 0,
                           pixels.data(), 0, nullptr, nullptr),
        here);
  require(pixels == image.model, here);
}

template <const ImageType& type>
void tight_images(Session& cl) {
  Image out = tight_image(cl, type, CL_MEM_WRITE_ONLY);
  add_one(cl, tight_image(cl, type, CL_MEM_READ_ONLY), out);
  verify_image(cl, out);
}

template <cl_mem_flags flags>
void padded_images(Session& cl) {
  for (const ImageType* type : {&k2d, &k1dArray, &k2dArray, &k3d}) {
    Image out = padded_image(cl, *type, flags);
    add_one(cl, padded_image(cl, *type, flags), out);
    verify_image(cl, out);
  }
}

// The image and its buffer take turns, so each sees what a launch wrote through the other.
void through_image_and_buffer(Session& cl, const ImageType& type, const View& source, const View& target,
                              size_t row_words) {
  const View other = cl.buffer(target.model.size());
  Image out = image_over(cl, type, target, row_words);
  cl.stir(target, other);
  add_one(cl, image_over(cl, type, source, row_words), out);
  for (size_t i = 0; i < out.model.size(); ++i)
    target.model[i / type.region[0] * row_words + i % type.region[0]] = out.model[i];
  cl.stir(target, other);
  cl.verify(other);
}

void image_1d_over_buffer(Session& cl) {
  through_image_and_buffer(cl, k1dBuffer, pixel_buffer(cl, kBlock), pixel_buffer(cl, kBlock), kBlock);
}

void image_1d_over_sub_buffers(Session& cl) {
  const View parent = pixel_buffer(cl, 3 * kBlock);
  through_image_and_buffer(cl, k1dBuffer, parent.part(kBlock, kBlock), parent.part(2 * kBlock, kBlock),
                           kBlock);
}

void image_2d_over_buffer(Session& cl) {
  cl.need_extension("cl_khr_image2d_from_buffer");
  through_image_and_buffer(cl, k2d, pixel_buffer(cl, 6 * kBlock), pixel_buffer(cl, 6 * kBlock), 2 * kBlock);
}

// Given no pitch, one driver packs the rows and another pads them.
void image_2d_over_buffer_at_drivers_pitch(Session& cl) {
  cl.need_extension("cl_khr_image2d_from_buffer");
  static constexpr ImageType kWide{CL_MEM_OBJECT_IMAGE2D, "add_2d", {64, 3, 1}};
  const View buffer = pixel_buffer(cl, 6 * kBlock);
  Image in = image_over(cl, kWide, buffer, 0);
  const size_t row_words = info<size_t>(clGetImageInfo, in.memory, CL_IMAGE_ROW_PITCH) / sizeof(cl_uint);
  for (size_t i = 0; i < in.model.size(); ++i) in.model[i] = buffer.model[i / 64 * row_words + i % 64];
  Image out = tight_image(cl, kWide);
  add_one(cl, in, out);
  verify_image(cl, out);
}

// A second image sees the first one's pixels in another channel order.
void image_over_image(Session& cl) {
  cl.need_extension("cl_khr_image2d_from_buffer");
  const cl_image_format gamma{CL_sRGBA, CL_UNORM_INT8};
  const cl_image_format linear{CL_RGBA, CL_UNORM_INT8};
  Words pixels = fresh_pixels(k2d.pixels());
  cl_image_desc description = k2d.description();
  cl_mem beneath =
      clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &linear, &description, pixels.data(), Checked());
  description.mem_object = beneath;
  cl_mem view = clCreateImage(cl.context, CL_MEM_READ_ONLY, &gamma, &description, nullptr, Checked());
  cl_kernel paint = cl.kernel(kImageSource, "paint_white");
  cl_kernel alpha = cl.kernel(kImageSource, "first_alpha");
  const View out = cl.buffer(1);
  set_arguments(paint, beneath);
  set_arguments(alpha, view, out);
  for (const bool painted : {false, true}) {
    if (painted) {
      cl.launch(paint);
      pixels[0] = 0xffffffff;
      expect({{0, bytes_of(pixels)}});
    }
    cl.launch(alpha);
    out.assign({pixels[0] >> 24});
    expect({{0, bytes_of(pixels)}, {1, out.bytes()}});
    cl.verify(out);
  }
}

void images_without_host_access(Session& cl) {
  Image hidden = tight_image(cl, k2d, CL_MEM_HOST_NO_ACCESS);
  Image out = tight_image(cl, k2d);
  add_one(cl, tight_image(cl, k2d, CL_MEM_HOST_WRITE_ONLY), hidden);
  add_one(cl, hidden, out);
  verify_image(cl, out);
}

void older_image_constructors(Session& cl) {
  Words flat = fresh_pixels(k2d.pixels());
  Image out{k2d, clCreateImage2D(cl.context, CL_MEM_COPY_HOST_PTR, &kRgba8, 5, 3, 0, flat.data(), Checked()),
            flat};
  add_one(cl, tight_image(cl, k2d), out);
  verify_image(cl, out);
  Words deep = fresh_pixels(k3d.pixels());
  Image volume{
      k3d, clCreateImage3D(cl.context, CL_MEM_COPY_HOST_PTR, &kRgba8, 5, 3, 2, 0, 0, deep.data(), Checked()),
      deep};
  add_one(cl, tight_image(cl, k3d), volume);
  verify_image(cl, volume);
}

void image_changed_between_launches(Session& cl) {
  Image in = tight_image(cl, k2d);
  Image out = tight_image(cl, k2d);
  const size_t* region = k2d.region.data();
  add_one(cl, in, out);

  in.model = fresh_pixels(k2d.pixels());
  check(clEnqueueWriteImage(cl.queue, in.memory, CL_TRUE, kImageOrigin, region, 0, 0, in.model.data(), 0,
                            nullptr, nullptr));
  add_one(cl, in, out);

  const cl_uint color[] = {1, 2, 3, 4};
  check(clEnqueueFillImage(cl.queue, in.memory, color, kImageOrigin, region, 0, nullptr, nullptr));
  in.model.assign(k2d.pixels(), 0x04030201);
  add_one(cl, in, out);

  check(clEnqueueCopyImage(cl.queue, out.memory, in.memory, kImageOrigin, kImageOrigin, region, 0, nullptr,
                           nullptr));
  in.model = out.model;
  add_one(cl, in, out);

  const View source = pixel_buffer(cl, k2d.pixels());
  check(clEnqueueCopyBufferToImage(cl.queue, source.memory, in.memory, 0, kImageOrigin, region, 0, nullptr,
                                   nullptr));
  in.model = *source.allocation;
  add_one(cl, in, out);

  size_t pitch = 0;
  void* mapped = clEnqueueMapImage(cl.queue, in.memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, kImageOrigin,
                                   region, &pitch, nullptr, 0, nullptr, nullptr, Checked());
  *static_cast<cl_uint*>(mapped) = in.model[0] = 0x11223344;
  check(clEnqueueUnmapMemObject(cl.queue, in.memory, mapped, 0, nullptr, nullptr));
  add_one(cl, in, out);
  verify_image(cl, out);
}

const Topic kImageCases("image", {{"1d", tight_images<k1d>},
                                  {"1d_array", tight_images<k1dArray>},
                                  {"2d", tight_images<k2d>},
                                  {"2d_array", tight_images<k2dArray>},
                                  {"3d", tight_images<k3d>},
                                  {"1d_over_buffer", image_1d_over_buffer},
                                  {"1d_over_sub_buffers", image_1d_over_sub_buffers},
                                  {"2d_over_buffer", image_2d_over_buffer},
                                  {"2d_over_buffer_at_drivers_pitch", image_2d_over_buffer_at_drivers_pitch},
                                  {"over_image", image_over_image},
                                  {"padded_copied", padded_images<CL_MEM_COPY_HOST_PTR>},
                                  {"padded_in_host_memory", padded_images<CL_MEM_USE_HOST_PTR>},
                                  {"no_host_access", images_without_host_access},
                                  {"older_constructors", older_image_constructors},
                                  {"changed_between_launches", image_changed_between_launches}});

}  // namespace
