// What the cases of host_calls share. A comment "expect KIND" stands above the line that a finding must name.
#pragma once

#include <functional>

#include "tests/apps/support/session.hpp"

constexpr size_t kWords = 1024;
constexpr size_t kBytes = kWords * sizeof(cl_uint);

struct Scene : Session {
  // Kernels of one program, which is built once.
  cl_kernel named(const char* name) const { return kernel_of(shared_program, name); }
  cl_mem zeros(cl_mem_flags flags = 0, size_t words = kWords) const {
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, words * sizeof(cl_uint), Words(words).data(),
                          Checked());
  }
  // In a header, so that findings name the caller.
  cl_event run(cl_command_queue on, cl_kernel kernel, std::vector<size_t> global,
               const std::vector<cl_event>& after = {}) const {
    cl_event done = nullptr;
    check(clEnqueueNDRangeKernel(on, kernel, global.size(), nullptr, global.data(), nullptr, after.size(),
                                 after.empty() ? nullptr : after.data(), &done));
    check(clFlush(on));
    return done;
  }
  // `store` writes so many words from `first`, and `total` reads them.
  cl_event store(cl_command_queue on, cl_mem memory, cl_uint first = 0, size_t count = kWords,
                 const std::vector<cl_event>& after = {}) const {
    set_arguments(store_kernel, memory, first);
    return run(on, store_kernel, {count}, after);
  }
  cl_event total(cl_command_queue on, cl_mem memory, cl_uint first = 0, size_t count = kWords,
                 const std::vector<cl_event>& after = {}) const {
    set_arguments(total_kernel, memory, first, zeros());
    return run(on, total_kernel, {count}, after);
  }
  cl_event store_through(cl_command_queue on, void* pointer) const {
    check(clSetKernelArgSVMPointer(store_kernel, 0, pointer));
    set_argument(store_kernel, 1, cl_uint{0});
    return run(on, store_kernel, {kWords});
  }
  cl_event write(cl_command_queue on, cl_mem memory, const void* from, cl_bool blocking = CL_FALSE,
                 size_t bytes = kBytes, const std::vector<cl_event>& after = {}) const {
    cl_event done = nullptr;
    check(clEnqueueWriteBuffer(on, memory, blocking, 0, bytes, from, after.size(),
                               after.empty() ? nullptr : after.data(), &done));
    return done;
  }
  cl_event read(cl_command_queue on, cl_mem memory, void* into, cl_bool blocking = CL_FALSE,
                const std::vector<cl_event>& after = {}) const {
    cl_event done = nullptr;
    check(clEnqueueReadBuffer(on, memory, blocking, 0, kBytes, into, after.size(),
                              after.empty() ? nullptr : after.data(), &done));
    return done;
  }
  cl_uint* map(cl_mem memory, cl_map_flags flags, size_t bytes = kBytes) const {
    return static_cast<cl_uint*>(
        clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, bytes, 0, nullptr, nullptr, Checked()));
  }
  void unmap(cl_mem memory, void* pointer) const {
    check(clEnqueueUnmapMemObject(queue, memory, pointer, 0, nullptr, nullptr));
  }
  void finish() const {
    for (cl_command_queue each : {queue, other, unordered}) check(clFinish(each));
  }

  template <class Value>
  Value pick(Value if_faulty, Value if_mended) const {
    return is_faulty ? if_faulty : if_mended;
  }
  std::vector<cl_event> unless_faulty(cl_event event) const {
    return is_faulty ? std::vector<cl_event>() : std::vector{event};
  }

  bool is_faulty = false;
  cl_program shared_program = build(program(kSource));
  cl_kernel store_kernel = named("store");
  cl_kernel total_kernel = named("total");
  cl_command_queue other = new_queue();
  cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Words words = Words(kWords, 1);

  static constexpr const char* kSource = R"(
    kernel void store(global uint* field, uint first) { field[first + get_global_id(0)] = 7; }
    kernel void total(global uint* terms, uint first, global uint* sums) {
      sums[get_global_id(0)] += terms[first + get_global_id(0)];
    }
    kernel void lane(global uint2* pairs, int second) {
      if (second) pairs[get_global_id(0)].y = 1; else pairs[get_global_id(0)].x = 1;
    }
    void paint_at(write_only image2d_t canvas, int2 at) { write_imageui(canvas, at, (uint4)1); }
    kernel void paint(write_only image2d_t picture, int row) { paint_at(picture, (int2)(get_global_id(0), row)); }
    kernel void follow(global ulong* links) { *(global uint*)links[0] = 7; }
    typedef struct { ulong address; int pad; } Link;
    kernel void follow_value(Link link) { *(global uint*)link.address = 7; }
  )";
};

using Case = void (*)(Scene&);
using Cases = std::vector<std::pair<const char*, Case>>;

Cases order_cases();
Cases memory_cases();
Cases failure_cases();
Cases waste_cases();

// A correct program of that many commands, of one of the shapes "ring", "fan" and "pieces".
void run_many(Scene& cl, const std::string& shape, size_t commands, size_t queues);
