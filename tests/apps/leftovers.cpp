// Launches on memory that is written only in part, over a heap that holds a secret.

#include <malloc.h>

#include <cstring>

#include "tests/apps/support/session.hpp"

namespace {

constexpr size_t kCount = 4096;
constexpr size_t kBytes = kCount * sizeof(cl_uint);

constexpr const char* kSource = R"(
kernel void put(global uint* out, uint stride, uint base, uint step) {
  out[get_global_id(0) * stride] = base + step * (uint)get_global_id(0);
}
kernel void add(global const uint* in, global uint* out, uint more) {
  out[get_global_id(0)] = in[get_global_id(0)] + more;
}
kernel void paint(write_only image2d_t out) { write_imageui(out, (int2)(get_global_id(0), 3), (uint4)(9)); }
)";

// Unless both are 0, new memory holds what `put` makes of these.
cl_uint heap_base = 0;
cl_uint heap_step = 0;

void fill_heap(char* block, size_t size) {
  for (size_t at = 0; at + 8 <= size; at += 8) {
    const auto index = static_cast<cl_uint>(at / 4);
    const cl_uint words[] = {heap_base + heap_step * index, heap_base + heap_step * (index + 1)};
    const char text[] = {'S', 'E', 'C', 'R', 'E', 'T', static_cast<char>('a' + at / 8 % 26), '!'};
    std::memcpy(block + at, heap_base + heap_step != 0 ? static_cast<const void*>(words) : text, 8);
  }
}

}  // namespace

// Drivers for CPUs allocate with one of these.
extern "C" [[gnu::visibility("default")]] void* aligned_alloc(size_t alignment, size_t size) noexcept {
  void* block = memalign(alignment, size);
  if (block != nullptr && size >= kBytes && size < 2 * kBytes) fill_heap(static_cast<char*>(block), size);
  return block;
}

extern "C" [[gnu::visibility("default")]] int posix_memalign(void** block, size_t alignment,
                                                             size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}

int main() {
  const Session session;
  cl_program program = session.build(session.program(kSource));
  cl_kernel put_kernel = kernel_of(program, "put");
  cl_kernel add_kernel = kernel_of(program, "add");
  const auto run = [&](cl_kernel kernel, size_t count) {
    constexpr size_t kGroup = 16;
    check(clEnqueueNDRangeKernel(session.queue, kernel, 1, nullptr, &count, &kGroup, 0, nullptr, nullptr));
    check(clFinish(session.queue));
  };
  const auto fresh = [&] { return clCreateBuffer(session.context, 0, kBytes, nullptr, Checked()); };
  const auto put = [&](cl_mem out, size_t count, cl_uint stride, cl_uint base, cl_uint step) {
    set_arguments(put_kernel, out, stride, base, step);
    run(put_kernel, count);
    check(clEnqueueReadBuffer(session.queue, out, CL_TRUE, 0, kBytes, Words(kCount).data(), 0, nullptr,
                              nullptr));
    return out;
  };
  const auto add = [&](cl_mem in, size_t count, cl_uint more) {
    set_arguments(add_kernel, in, fresh(), more);
    run(add_kernel, count);
  };

  // 0 and 1: a kernel writes half. 2: zeros. 3: every other word.
  add(put(fresh(), kCount / 2, 1, 1, 1), kCount / 2, 5);
  put(fresh(), kCount, 1, 0, 0);
  put(fresh(), kCount / 2, 2, 1, 1);

  // 4: the host writes a quarter, a copy moves it with its surroundings, and a sub-buffer shows that.
  cl_mem staging = fresh();
  const Words words(kCount / 4, 77);
  check(clEnqueueWriteBuffer(session.queue, staging, CL_TRUE, kBytes / 4, kBytes / 4, words.data(), 0,
                             nullptr, nullptr));
  cl_mem moved = session.buffer(kCount).memory;
  check(clEnqueueCopyBuffer(session.queue, staging, moved, kBytes / 4, kBytes / 2, kBytes / 2, 0, nullptr,
                            nullptr));
  check(clFinish(session.queue));
  const cl_buffer_region half{kBytes / 2, kBytes / 2};
  add(clCreateSubBuffer(moved, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, Checked()), kCount / 4, 5);

  // 5: one row of an image.
  const cl_image_format pixel{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 64, 64};
  cl_kernel paint = kernel_of(program, "paint");
  set_arguments(paint, clCreateImage(session.context, 0, &pixel, &shape, nullptr, Checked()));
  run(paint, 64);

  // 6: half of an SVM allocation.
  void* shared = clSVMAlloc(session.context, 0, kBytes, 0);
  check(clSetKernelArgSVMPointer(put_kernel, 0, shared));
  run(put_kernel, kCount / 4);

  // 7 and 8, 9 and 10: a kernel writes what was there, one value or many, and the next reads it.
  for (const cl_uint step : {0, 1}) {
    heap_base = 7;
    heap_step = step;
    cl_mem same = put(fresh(), kCount, 1, heap_base, heap_step);
    heap_base = heap_step = 0;
    add(same, kCount, 5);
  }

  // 11 and 12: likewise, with values that cannot be told from a key.
  heap_base = heap_step = 0x9e3779b1;
  cl_mem random = put(fresh(), kCount, 1, heap_base, heap_step);
  heap_base = heap_step = 0;
  add(random, kCount, 5);

  // 14: a kernel copies what nothing wrote.
  heap_base = 3;
  cl_mem target = put(fresh(), 16, 1, 0, 0);
  heap_base = 0;
  cl_mem source = fresh();
  set_arguments(add_kernel, source, target, 0U);
  run(add_kernel, kCount);
  // 15 copies that again.
  add(target, kCount / 2, 0);

  // 16 and 17: as 0 and 1, with memory that is made while the device is held up.
  cl_event gate = session.user_event();
  check(clEnqueueBarrierWithWaitList(session.queue, 1, &gate, nullptr));
  cl_mem late = fresh();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  add(put(late, kCount / 2, 1, 1, 1), kCount / 2, 5);

  // 18 takes the source of 14.
  add(source, 16, 0);
}
