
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
