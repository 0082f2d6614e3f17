#include <cstdlib>

#include "tests/apps/host_calls/scene.hpp"

namespace {

void source_changes(Scene& cl) {
  // expect host_memory
  cl_event written = cl.write(cl.queue, cl.zeros(), cl.words.data());
  if (!cl.is_faulty) check(clWaitForEvents(1, &written));
  ++cl.words.back();
}

// It is too large for the C library's lists, and has the end of the heap behind it, or pages of its own.
void source_is_freed(Scene& cl) {
  for (const size_t bytes : {size_t{40} << 10, size_t{33} << 20}) {
    cl_mem field = clCreateBuffer(cl.context, 0, bytes, nullptr, Checked());
    void* const temporary = std::calloc(bytes, 1);
    // expect host_memory
    cl.write(cl.queue, field, temporary, cl.pick(CL_FALSE, CL_TRUE), bytes);
    std::free(temporary);
    cl.finish();
  }
}

void known_through_another_queue(Scene& cl) {
  // expect host_memory
  cl_event written = cl.write(cl.other, cl.zeros(), cl.words.data());
  cl.store(cl.queue, cl.zeros(), 0, kWords, cl.unless_faulty(written));
  check(clFinish(cl.queue));
  ++cl.words[0];
}

void target_changes(Scene& cl) {
  // expect host_memory
  cl.read(cl.queue, cl.zeros(), cl.words.data());
  if (!cl.is_faulty) cl.finish();
  cl.words[5] = 9;
}

void target_of_a_held_read(Scene& cl) {
  cl_event gate = cl.user_event();
  // expect host_memory
  cl.read(cl.queue, cl.zeros(), cl.words.data(), CL_FALSE, {gate});
  if (cl.is_faulty) cl.words[5] += 9;
  check(clSetUserEventStatus(gate, CL_COMPLETE));
}

void between_rows(Scene& cl) {
  const size_t none[] = {0, 0, 0};
  const size_t box[] = {16, 4, 1};
  const void* from = cl.words.data();
  // expect host_memory
  check(clEnqueueWriteBufferRect(cl.queue, cl.zeros(), 0, none, none, box, 0, 0, 32, 0, from, 0, {}, {}));
  ++cl.words[cl.pick(8, 7)];
}

// The device's own writes are no fault.
void there_and_back(Scene& cl) {
  cl_mem field = cl.zeros();
  cl.write(cl.queue, field, cl.words.data());
  cl.store(cl.queue, field);
  cl.read(cl.queue, field, cl.words.data());
  cl.write(cl.queue, cl.zeros(), cl.words.data());
  cl.read(cl.queue, cl.zeros(), cl.words.data(), CL_TRUE);
}

void host_pointer(Scene& cl) {
  auto* const host = static_cast<cl_uint*>(std::aligned_alloc(kBytes, kBytes));
  std::fill_n(host, kWords, 0);
  cl_mem field = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, kBytes, host, Checked());
  for (int step = 0; step < 3; ++step) {
    // expect host_memory
    cl.store(cl.queue, field);
    cl.finish();
    cl_uint* const mapped = cl.is_faulty ? host : cl.map(field, CL_MAP_WRITE);
    ++mapped[step];
    if (!cl.is_faulty) cl.unmap(field, mapped);
  }
  // This is how to tell a driver without a map.
  cl.finish();
  ++host[9];
  cl.write(cl.queue, field, host, CL_TRUE, kBytes / 2);
  cl.total(cl.queue, field);
}

// The part that is mapped is not the one that it uses.
void launch_while_mapped(Scene& cl) {
  cl_mem field = cl.zeros();
  void* const mapped = cl.map(field, cl.pick<cl_map_flags>(CL_MAP_WRITE, CL_MAP_READ), 16);
  // expect mapped
  cl.total(cl.queue, field, 16, 16);
  cl.unmap(field, mapped);
}

void write_while_mapped_for_reading(Scene& cl) {
  const View whole = cl.buffer(kWords);
  cl_mem part = whole.part(0, kBlock).memory;
  void* const mapped = cl.map(part, CL_MAP_READ, 16);
  // expect mapped
  cl.store(cl.queue, cl.pick(whole.memory, whole.part(kBlock, kBlock).memory), 0, kBlock);
  cl.unmap(part, mapped);
}

void write_through_a_map_for_reading(Scene& cl) {
  cl_mem field = cl.zeros();
  // expect mapped
  cl_uint* const mapped = cl.map(field, CL_MAP_READ | cl.pick(0, CL_MAP_WRITE));
  mapped[3] = 1;
  cl.unmap(field, mapped);
}

void pinned_staging(Scene& cl) {
  cl_uint* const pinned = cl.map(cl.zeros(CL_MEM_ALLOC_HOST_PTR), CL_MAP_READ | CL_MAP_WRITE);
  cl_mem field = cl.zeros();
  cl.write(cl.queue, field, pinned);
  cl.store(cl.queue, field);
  cl.read(cl.queue, field, pinned);
  cl.finish();
  pinned[0] = 1;
}

// The sub-buffer keeps the driver's object alive. Some drivers refuse the launch.
void released_buffer(Scene& cl) {
  const View whole = cl.buffer(kWords);
  whole.part(0, kBlock);
  set_arguments(cl.store_kernel, whole, cl_uint{0});
  if (cl.is_faulty) check(clReleaseMemObject(whole.memory));
  // expect released_argument
  clEnqueueNDRangeKernel(cl.queue, cl.store_kernel, 1, nullptr, &kWords, nullptr, 0, nullptr, nullptr);
  if (!cl.is_faulty) check(clReleaseMemObject(whole.memory));
}

void svm_freed_early(Scene& cl) {
  void* const field = clSVMAlloc(cl.context, 0, kBytes, 0);
  // expect released_argument
  cl.store_through(cl.queue, field);
  if (!cl.is_faulty) cl.finish();
  clSVMFree(cl.context, field);
}

void undeclared_pointer_in_a_value(Scene& cl) {
  const struct {
    void* address;
    cl_int pad;
  } link{clSVMAlloc(cl.context, 0, kBytes, 0)};
  cl_kernel follow = cl.named("follow_value");
  set_arguments(follow, link);
  if (!cl.is_faulty)
    check(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof link.address, &link.address));
  // expect released_argument
  cl.run(cl.queue, follow, {1});
}

void undeclared_pointer_in_memory(Scene& cl) {
  void* const target = clSVMAlloc(cl.context, 0, kBytes, 0);
  const cl_uint zero = 0;
  check(clEnqueueSVMMemFill(cl.queue, target, &zero, sizeof zero, kBytes, 0, nullptr, nullptr));
  void* const links = clSVMAlloc(cl.context, 0, sizeof target, 0);
  check(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, links, &target, sizeof target, 0, nullptr, nullptr));
  cl_kernel follow = cl.named("follow");
  check(clSetKernelArgSVMPointer(follow, 0, links));
  if (!cl.is_faulty) check(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
  cl.run(cl.queue, follow, {1});
}

void never_awaited(Scene& cl) {
  static cl_uint kept[kWords];
  cl.read(cl.is_faulty ? cl.new_queue() : cl.queue, cl.zeros(), kept);
}

}  // namespace

Cases memory_cases() {
  return {{"memory.source_changes", source_changes},
          {"memory.source_is_freed", source_is_freed},
          {"memory.known_through_another_queue", known_through_another_queue},
          {"memory.target_changes", target_changes},
          {"memory.target_of_a_held_read", target_of_a_held_read},
          {"memory.between_rows", between_rows},
          {"memory.there_and_back", there_and_back},
          {"memory.host_pointer", host_pointer},
          {"memory.launch_while_mapped", launch_while_mapped},
          {"memory.write_while_mapped_for_reading", write_while_mapped_for_reading},
          {"memory.write_through_a_map_for_reading", write_through_a_map_for_reading},
          {"memory.pinned_staging", pinned_staging},
          {"memory.released_buffer", released_buffer},
          {"memory.svm_freed_early", svm_freed_early},
          {"memory.undeclared_pointer_in_a_value", undeclared_pointer_in_a_value},
          {"alone.undeclared_pointer_in_memory", undeclared_pointer_in_memory},
          {"alone.never_awaited", never_awaited}};
}
