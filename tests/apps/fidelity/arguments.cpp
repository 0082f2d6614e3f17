// Argument types and work sizes.
#include <bit>

#include "tests/apps/fidelity/cases.hpp"

namespace {

// The harness replays with either drift set to 1: the floats may be off by that much, the integer may not.
constexpr const char* kArgumentSource = R"(
#ifndef FLOAT_DRIFT
#define FLOAT_DRIFT 0
#endif
#ifndef INTEGER_DRIFT
#define INTEGER_DRIFT 0
#endif
typedef float number;
typedef number real;
typedef struct { real mass; int charge; } Particle;
typedef struct { char tag; ulong wide; short pair[2]; } Padded;
real drifted(real x) { return as_float(as_uint(x) + FLOAT_DRIFT); }

kernel void weigh(global Particle* particles, global real* masses, Particle extra) {
  particles[1].mass = drifted(particles[1].mass + extra.mass);
  particles[1].charge += extra.charge + INTEGER_DRIFT;
  masses[0] = drifted(particles[0].mass * 2) / 2;
}
kernel void by_value(global uint* out, char tiny, ushort small, float real_number, int3 three, uchar16 sixteen,
                     Padded padded) {
  out[0] = tiny; out[1] = small; out[2] = as_uint(real_number); out[3] = three.z; out[4] = sixteen.sf;
  out[5] = padded.tag; out[6] = padded.wide >> 32; out[7] = padded.pair[1];
}
kernel void split(global uint* out, ulong wide) { out[0] = wide; out[1] = wide >> 32; }
kernel void optional(global uint* out, global const uint* maybe) { out[0] += maybe ? maybe[0] : 1; }
kernel void mirror(global uint* out, local uint* scratch) {
  size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1),
         z = get_global_id(2) - get_global_offset(2);
  size_t row = get_local_id(2) * 2;
  scratch[row + get_local_id(0)] = get_global_id(0) + 100 * get_global_id(1) + 10000 * get_global_id(2);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(z * 3 + y) * 4 + x] = scratch[row + 1 - get_local_id(0)];
}
)";

void typedefs_and_structs(Session& cl) {
  struct Particle {
    cl_float mass;
    cl_int charge;
  };
  const auto bits = [](float value) { return std::bit_cast<cl_uint>(value); };
  const View particles = cl.buffer(4);
  const View masses = cl.buffer(1);
  // Read as a float, the second charge would be 1.0, and a drift in it within any tolerance.
  const cl_uint* start = particles.assign({bits(1.5F), 3, bits(2.25F), bits(1.0F)});
  check(clEnqueueWriteBuffer(cl.queue, particles.memory, CL_TRUE, 0, particles.size(), start, 0, nullptr,
                             nullptr));
  cl_kernel kernel = cl.kernel(kArgumentSource, "weigh");
  set_arguments(kernel, particles, masses, Particle{0.5F, 17});
  cl.launch(kernel);
  particles.assign({bits(1.5F), 3, bits(2.75F), bits(1.0F) + 17});
  masses.assign({bits(1.5F)});
  expect({{0, particles.bytes()}, {1, masses.bytes()}});
  cl.verify(particles);
  cl.verify(masses);
}

void values_of_every_size(Session& cl) {
  struct Padded {
    cl_char tag;
    cl_ulong wide;
    cl_short pair[2];
  };
  const View out = cl.buffer(8);
  cl_kernel kernel = cl.kernel(kArgumentSource, "by_value");
  cl_uchar16 sixteen{};
  sixteen.s[15] = 200;
  set_arguments(kernel, out, cl_char(-2), cl_ushort(60000), 1.0F, cl_int3{{1, 2, 3}}, sixteen,
                Padded{9, cl_ulong(77) << 32, {4, 5}});
  cl.launch(kernel);
  out.assign({cl_uint(-2), 60000, 0x3f800000, 3, 200, 9, 77, 5});
  expect({{0, out.bytes()}});
  cl.verify(out);
}

void scalar_equal_to_a_handle(Session& cl) {
  const View out = cl.buffer(2);
  cl_kernel kernel = cl.kernel(kArgumentSource, "split");
  cl_sampler sampler = clCreateSampler(cl.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, Checked());
  for (const void* handle :
       std::initializer_list<const void*>{out.memory, cl.buffer().memory, sampler, cl.queue, nullptr}) {
    const auto wide = reinterpret_cast<cl_ulong>(handle);
    set_arguments(kernel, out, wide);
    cl.launch(kernel);
    out.assign({cl_uint(wide), cl_uint(wide >> 32)});
    expect({{0, out.bytes()}});
    cl.verify(out);
  }
}

// There are two ways to say null.
void null_then_buffer(Session& cl) {
  const View out = cl.buffer(1);
  const View given = cl.buffer(1);
  cl_kernel kernel = cl.kernel(kArgumentSource, "optional");
  set_argument(kernel, 0, out);
  cl_mem none = nullptr;
  for (const cl_mem* value : std::initializer_list<const cl_mem*>{nullptr, &given.memory, &none}) {
    check(clSetKernelArg(kernel, 1, sizeof(cl_mem), value));
    cl.launch(kernel);
    out.model[0] += value == &given.memory ? given.model[0] : 1;
    expect({{0, out.bytes()}});
  }
  cl.verify(out);
}

void offsets_groups_and_local_memory(Session& cl) {
  const size_t offset[] = {10, 20, 30};
  const size_t global[] = {4, 3, 2};
  const size_t local[] = {2, 1, 2};
  const View out = cl.buffer(4 * 3 * 2);
  cl_kernel kernel = cl.kernel(kArgumentSource, "mirror");
  set_argument(kernel, 0, out);
  check(clSetKernelArg(kernel, 1, 4 * sizeof(cl_uint), nullptr));
  check(clEnqueueNDRangeKernel(cl.queue, kernel, 3, offset, global, local, 0, nullptr, nullptr));
  for (cl_uint i = 0; i < out.model.size(); ++i)
    out.model[i] = 10 + (i % 4 ^ 1) + 100 * (20 + i / 4 % 3) + 10000 * (30 + i / 12);
  expect({{0, out.bytes()}});
  cl.verify(out);
}

void double_precision(Session& cl) {
  cl.need_extension("cl_khr_fp64");
  const View out = cl.buffer(2);
  cl_kernel kernel = cl.kernel(
      "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nkernel void halve(global double* out, double x) { *out "
      "= x / 2; }",
      "halve");
  set_arguments(kernel, out, 0.1);
  cl.launch(kernel);
  const auto bits = std::bit_cast<cl_ulong>(0.1 / 2);
  out.assign({cl_uint(bits), cl_uint(bits >> 32)});
  expect({{0, out.bytes()}});
  cl.verify(out);
}

const Topic kArgumentCases("argument", {{"typedefs_and_structs", typedefs_and_structs},
                                        {"values_of_every_size", values_of_every_size},
                                        {"scalar_equal_to_a_handle", scalar_equal_to_a_handle},
                                        {"null_then_buffer", null_then_buffer},
                                        {"offsets_groups_and_local_memory", offsets_groups_and_local_memory},
                                        {"double_precision", double_precision}});

}  // namespace
