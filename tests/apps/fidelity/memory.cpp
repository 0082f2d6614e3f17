// Buffers: aliases, sub-buffers, flags and mappings.
#include <algorithm>

#include "tests/apps/fidelity/cases.hpp"

namespace {

void same_buffer_twice(Session& cl) {
  const View both = cl.buffer();
  cl.stir(both, both);
  cl.verify(both);
}

// The kernel reads words that it wrote through the other argument, so separate copies would go wrong.
void overlapping_sub_buffers(Session& cl) {
  const View parent = cl.buffer(5 * kBlock);
  cl.stir(parent.part(kBlock, 3 * kBlock), parent.part(2 * kBlock, 3 * kBlock));
  cl.verify(parent);
}

void sub_buffer_and_parent(Session& cl) {
  const View parent = cl.buffer(4 * kBlock);
  const View child = parent.part(kBlock, 2 * kBlock + 5);
  cl.stir(parent, child);
  cl.stir(child, parent);
  cl.verify(parent);
}

void sub_buffer_outlives_parent(Session& cl) {
  const View parent = cl.buffer(3 * kBlock);
  const View child = parent.part(kBlock, kBlock);
  check(clReleaseMemObject(parent.memory));
  cl.stir(cl.buffer(), child);
  cl.verify(child);
}

// Goes through a kernel and a plain buffer, which no host-access flag forbids.
void verify_through_kernel(Session& cl, const View& hidden) {
  const View plain = cl.buffer(hidden.model.size());
  cl.stir(hidden, plain);
  cl.verify(plain);
}

View buffer_with_flags(Session& cl, cl_mem_flags flags) {
  const auto words = std::make_shared<Words>(fresh_words(kBlock));
  const size_t size = kBlock * sizeof(cl_uint);
  const bool initialized = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  void* host = initialized ? new cl_uint[kBlock] : nullptr;  // the driver's for as long as the process lives
  if (initialized) std::copy(words->begin(), words->end(), static_cast<cl_uint*>(host));
  View view{clCreateBuffer(cl.context, flags, size, host, Checked()), words, *words};
  if (!initialized) {
    const View source = cl.buffer();
    check(clEnqueueCopyBuffer(cl.queue, source.memory, view.memory, 0, 0, size, 0, nullptr, nullptr));
    *words = *source.allocation;
  }
  return view;
}

void every_flag(Session& cl) {
  for (const cl_mem_flags pointer : {0, CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR,
                                     CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR}) {
    for (const cl_mem_flags host :
         {0, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_NO_ACCESS}) {
      const View in = buffer_with_flags(cl, CL_MEM_READ_ONLY | pointer | host);
      const View out = buffer_with_flags(cl, CL_MEM_READ_WRITE | pointer | host);
      cl.stir(in, out);
      verify_through_kernel(cl, out);
      require(info<cl_mem_flags>(clGetMemObjectInfo, in.memory, CL_MEM_FLAGS) ==
              (CL_MEM_READ_ONLY | pointer | host));
      require(info<cl_mem_flags>(clGetMemObjectInfo, out.memory, CL_MEM_FLAGS) ==
              (CL_MEM_READ_WRITE | pointer | host));
    }
  }
}

void sub_buffer_flags(Session& cl) {
  const View open = cl.buffer(2 * kBlock);
  const View closed = cl.buffer(2 * kBlock, CL_MEM_HOST_NO_ACCESS);
  cl.stir(closed.part(kBlock, kBlock, CL_MEM_READ_ONLY), open.part(kBlock, kBlock, CL_MEM_HOST_NO_ACCESS));
  cl.verify(open);
}

void use_unaligned_host_pointer(Session& cl) {
  static Words host = fresh_words(kBlock + 1);
  const auto words = std::make_shared<Words>(host.begin() + 1, host.end());
  const View out{
      clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, kBlock * sizeof(cl_uint), &host[1], Checked()), words,
      *words};
  cl.stir(cl.buffer(), out);
  void* mapped = clEnqueueMapBuffer(cl.queue, out.memory, CL_TRUE, CL_MAP_READ, 0, out.size(), 0, nullptr,
                                    nullptr, Checked());
  require(mapped == &host[1] && std::equal(words->begin(), words->end(), &host[1]));
}

// A kernel may read a buffer that the host has mapped for reading.
void mapped_while_read(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  void* mapped = clEnqueueMapBuffer(cl.queue, in.memory, CL_TRUE, CL_MAP_READ, 0, in.size(), 0, nullptr,
                                    nullptr, Checked());
  cl.stir(in, out);
  cl.verify(out);
  observe("map count", info<cl_uint>(clGetMemObjectInfo, in.memory, CL_MEM_MAP_COUNT));
  require(std::equal(in.model.begin(), in.model.end(), static_cast<cl_uint*>(mapped)));
  check(clEnqueueUnmapMemObject(cl.queue, in.memory, mapped, 0, nullptr, nullptr));
  check(clFinish(cl.queue));
}

void created_with_properties(Session& cl) {
  need(cl.version() >= 30, "OpenCL 3.0");
  const auto words = std::make_shared<Words>(fresh_words(kBlock));
  const View out{clCreateBufferWithProperties(cl.context, nullptr, CL_MEM_COPY_HOST_PTR,
                                              kBlock * sizeof(cl_uint), words->data(), Checked()),
                 words, *words};
  cl.stir(cl.buffer(), out);
  cl.verify(out);
}

// Many chunks and a ragged end, of which the second launch changes only a few words.
void large_buffer(Session& cl) {
  const View out = cl.buffer(300'001);
  cl.stir(cl.buffer(20'000), out);
  cl.stir(cl.buffer(3), out);
  cl.verify(out);
}

constexpr const char* kQualifierSource = R"(
kernel void through_const(global const uint* data) { ((global uint*)data)[5] += 1; }
kernel void odd_words(constant uint* in, global uint* out) {
  for (int i = 1; i < 128; i += 2) out[i] = in[i];
}
)";

void write_through_const(Session& cl) {
  cl_kernel kernel = cl.kernel(kQualifierSource, "through_const");
  const View data = cl.buffer();
  set_arguments(kernel, data);
  for (int round = 0; round < 2; ++round) {
    cl.launch(kernel);
    data.model[5] += 1;
    expect({{0, data.bytes()}});
  }
  cl.verify(data);
}

// The words that the kernel leaves alone are inputs too.
void write_only_partly_written(Session& cl) {
  cl_kernel kernel = cl.kernel(kQualifierSource, "odd_words");
  const View in = cl.buffer(kBlock, CL_MEM_READ_ONLY);
  const View out = cl.buffer(kBlock, CL_MEM_WRITE_ONLY);
  set_arguments(kernel, in, out);
  cl.launch(kernel);
  for (size_t i = 1; i < kBlock; i += 2) out.model[i] = in.model[i];
  expect({{0, in.bytes()}, {1, out.bytes()}});
  cl.verify(out);
}

const Topic kMemoryCases("memory", {{"same_buffer_twice", same_buffer_twice},
                                    {"overlapping_sub_buffers", overlapping_sub_buffers},
                                    {"sub_buffer_and_parent", sub_buffer_and_parent},
                                    {"sub_buffer_outlives_parent", sub_buffer_outlives_parent},
                                    {"every_flag", every_flag},
                                    {"sub_buffer_flags", sub_buffer_flags},
                                    {"unaligned_host_pointer", use_unaligned_host_pointer},
                                    {"mapped_while_read", mapped_while_read},
                                    {"created_with_properties", created_with_properties},
                                    {"large_buffer", large_buffer},
                                    {"write_through_const", write_through_const},
                                    {"write_only_partly_written", write_only_partly_written}});

}  // namespace
