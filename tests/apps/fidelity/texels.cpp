// Channel formats and samplers: what a kernel sees of an image's bytes.
#include "tests/apps/fidelity/cases.hpp"

namespace {

constexpr const char* kTexelSource = R"(
#define COPY(name, read, write)                                      \
  kernel void name(read_only image2d_t in, write_only image2d_t out) { \
    for (int y = 0; y < 2; ++y)                                      \
      for (int x = 0; x < 3; ++x) write(out, (int2)(x, y), read(in, (int2)(x, y))); \
  }
COPY(copy_float, read_imagef, write_imagef)
COPY(copy_int, read_imagei, write_imagei)
COPY(copy_uint, read_imageui, write_imageui)
kernel void measure(read_only image2d_t in, global uint* out) { out[0] = get_image_width(in); }
kernel void sample(read_only image2d_t in, sampler_t sampler, float x, global uint* out) {
  out[0] = convert_uint_rte(read_imagef(in, sampler, (float2)(x, 0.5f)).x);
}
)";

constexpr size_t kTexelRegion[] = {3, 2, 1};
constexpr size_t kTexelOrigin[] = {0, 0, 0};

std::vector<cl_image_format> formats_for(Session& cl, cl_mem_flags access) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(cl.context, access, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count));
  std::vector<cl_image_format> formats(count);
  check(
      clGetSupportedImageFormats(cl.context, access, CL_MEM_OBJECT_IMAGE2D, count, formats.data(), nullptr));
  return formats;
}

struct Texels {
  cl_mem memory;
  std::string bytes;
};

// Bytes from 0x10 to 0x3f make positive, normal numbers in every channel type, which survive conversion.
Texels fresh_texels(Session& cl, const cl_image_format& format, cl_mem_flags access) {
  std::string bytes = bytes_of(fresh_words(3 * 2 * 4));
  for (char& byte : bytes) byte = 0x10 + static_cast<unsigned char>(byte) % 0x30;
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 3, 2};
  cl_mem image = clCreateImage(cl.context, access | CL_MEM_COPY_HOST_PTR, &format, &description, bytes.data(),
                               Checked());
  bytes.resize(3 * 2 * info<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
  return {image, bytes};
}

void every_readable_format(Session& cl) {
  cl_kernel kernel = cl.kernel(kTexelSource, "measure");
  for (const cl_image_format& format : formats_for(cl, CL_MEM_READ_ONLY)) {
    const Texels in = fresh_texels(cl, format, CL_MEM_READ_ONLY);
    const View width = cl.buffer(1);
    set_arguments(kernel, in.memory, width);
    cl.launch(kernel);
    width.assign({3});
    expect({{0, in.bytes}, {1, width.bytes()}});
    cl.verify(width);
  }
}

const char* copy_kernel_for(cl_channel_type type) {
  if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32) return "copy_int";
  return type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32 ? "copy_uint" : "copy_float";
}

// PoCL 3.1 converts some alpha-only formats wrongly. Replay must then be wrong in the same way.
void every_writable_format(Session& cl) {
  int miscopied = 0;
  cl_program program = cl.build(cl.program(kTexelSource));
  for (const cl_image_format& format : formats_for(cl, CL_MEM_WRITE_ONLY)) {
    if (format.image_channel_order == CL_DEPTH) continue;  // not an image2d_t
    const Texels in = fresh_texels(cl, format, CL_MEM_READ_ONLY);
    Texels out = fresh_texels(cl, format, CL_MEM_WRITE_ONLY);
    cl_kernel kernel = kernel_of(program, copy_kernel_for(format.image_channel_data_type));
    set_arguments(kernel, in.memory, out.memory);
    cl.launch(kernel);

    check(clEnqueueReadImage(cl.queue, out.memory, CL_TRUE, kTexelOrigin, kTexelRegion, 0, 0,
                             out.bytes.data(), 0, nullptr, nullptr));
    if (out.bytes == in.bytes) {
      expect({{0, in.bytes}, {1, in.bytes}});
      continue;
    }
    observe("the driver miscopies", std::to_string(format.image_channel_order) + " " +
                                        std::to_string(format.image_channel_data_type));
    expect({{0, in.bytes}, {1, out.bytes}});
    require(++miscopied <= 2);
  }
}

struct Sampling {
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
  float x;
  cl_uint red;
};

// In a row of four texels whose red is 10, 20, 30 and 40.
constexpr Sampling kSamplings[] = {{CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, 2.25F, 30},
                                   {CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, 5.5F, 0},
                                   {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, 5.5F, 40},
                                   {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, 2.0F, 25},
                                   {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, 1.375F, 20},
                                   {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, 1.375F, 30}};

cl_sampler plain_sampler(Session& cl, const Sampling& how) {
  return clCreateSampler(cl.context, how.normalized, how.addressing, how.filter, Checked());
}

// Leaves out what the specification's defaults already say.
cl_sampler sampler_with_properties(Session& cl, const Sampling& how) {
  need(cl.version() >= 20, "OpenCL 2.0");
  std::vector<cl_sampler_properties> list;
  if (!how.normalized) list.insert(list.end(), {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE});
  if (how.addressing != CL_ADDRESS_CLAMP)
    list.insert(list.end(), {CL_SAMPLER_ADDRESSING_MODE, how.addressing});
  if (how.filter != CL_FILTER_NEAREST) list.insert(list.end(), {CL_SAMPLER_FILTER_MODE, how.filter});
  list.push_back(0);
  return clCreateSamplerWithProperties(cl.context, list.data(), Checked());
}

template <cl_sampler (*create)(Session&, const Sampling&)>
void every_sampling(Session& cl) {
  cl_kernel kernel = cl.kernel(kTexelSource, "sample");
  float texels[] = {10, 0, 0, 1, 20, 0, 0, 1, 30, 0, 0, 1, 40, 0, 0, 1};
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 4, 1};
  cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &format, &description, texels, Checked());
  for (const Sampling& sampling : kSamplings) {
    cl_sampler sampler = create(cl, sampling);
    const View red = cl.buffer(1);
    set_arguments(kernel, image, sampler, sampling.x, red);
    cl.launch(kernel);
    red.assign({sampling.red});
    expect({{0, bytes_of(texels)}, {3, red.bytes()}});
    cl.verify(red);
    check(clReleaseSampler(sampler));  // the next one may get its handle
  }
}

const Topic kTexelCases("image", {{"every_readable_format", every_readable_format},
                                  {"every_writable_format", every_writable_format},
                                  {"samplers", every_sampling<plain_sampler>},
                                  {"samplers_with_properties", every_sampling<sampler_with_properties>}});

}  // namespace
