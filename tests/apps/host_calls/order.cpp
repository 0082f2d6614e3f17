#include <CL/cl_ext.h>

#include <atomic>
#include <thread>

#include "tests/apps/host_calls/scene.hpp"

namespace {

void two_queues(Scene& cl) {
  cl_mem field = cl.zeros();
  cl_event stored = cl.store(cl.other, field);
  // expect unordered
  cl.total(cl.queue, field, 0, kWords, cl.unless_faulty(stored));
}

void halves(Scene& cl) {
  cl_mem field = cl.zeros();
  cl.store(cl.other, field, 0, kWords / 2);
  // expect unordered
  cl.store(cl.queue, field, kWords / 2 - cl.pick(1, 0), kWords / 2);
}

// Neither parameter is const.
void two_readers(Scene& cl) {
  cl_mem field = cl.zeros();
  cl.total(cl.other, field);
  cl.total(cl.queue, field);
  cl_event done = cl.total(cl.unordered, field);
  check(clFinish(cl.other));
  // expect unordered
  cl.write(cl.queue, field, cl.words.data(), CL_TRUE, kBytes, cl.unless_faulty(done));
}

void lanes(Scene& cl) {
  cl_mem pairs = cl.zeros();
  cl_kernel lane = cl.named("lane");
  set_arguments(lane, pairs, 0);
  cl.run(cl.other, lane, {kWords / 2});
  set_arguments(lane, pairs, cl.pick(0, 1));
  // expect unordered
  cl.run(cl.queue, lane, {kWords / 2});
}

void marker_is_no_barrier(Scene& cl) {
  cl_mem field = cl.zeros();
  cl.store(cl.unordered, field);
  check(
      cl.pick(clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList)(cl.unordered, 0, nullptr, nullptr));
  // expect unordered
  cl.read(cl.unordered, field, cl.words.data(), CL_TRUE);
}

void barrier_with_a_list(Scene& cl) {
  cl_mem field = cl.zeros();
  cl_event stored = cl.store(cl.unordered, field);
  cl_event unrelated = cl.store(cl.unordered, cl.zeros());
  check(clEnqueueBarrierWithWaitList(cl.unordered, 1, cl.pick(&unrelated, &stored), nullptr));
  // expect unordered
  cl.total(cl.unordered, field);
}

void through_a_third_queue(Scene& cl) {
  cl_mem field = cl.zeros();
  cl.store(cl.unordered, field);
  cl_event marked = nullptr;
  check(clEnqueueMarkerWithWaitList(cl.unordered, 0, nullptr, &marked));
  cl.store(cl.other, cl.zeros(), 0, kWords, cl.unless_faulty(marked));
  cl.read(cl.other, cl.zeros(), cl.words.data(), CL_TRUE);
  // expect unordered
  cl.total(cl.queue, field);
}

void sub_buffers(Scene& cl) {
  const View whole = cl.buffer(kWords);
  const cl_uint word = 0;
  cl.store(cl.other, whole.part(2 * kBlock, kBlock).memory, 0, kBlock);
  const size_t offset = cl.pick(3 * kBlock - 1, 3 * kBlock) * sizeof word;
  // expect unordered
  check(clEnqueueFillBuffer(cl.queue, whole.memory, &word, 4, offset, 4, 0, nullptr, nullptr));
}

void boxes(Scene& cl) {
  cl_mem field = cl.zeros();
  const auto write_columns = [&](cl_command_queue on, size_t first) {
    const size_t origin[] = {first, 0, 0};
    const size_t none[] = {0, 0, 0};
    const size_t box[] = {64, 8, 1};
    const void* from = cl.words.data();
    // expect unordered
    check(clEnqueueWriteBufferRect(on, field, 0, origin, none, box, 128, 0, 0, 0, from, 0, {}, {}));
  };
  write_columns(cl.other, 0);
  write_columns(cl.queue, cl.pick(63, 64));
}

void image_rows(Scene& cl) {
  const cl_image_format pixel{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 4};
  cl_mem picture = clCreateImage(cl.context, 0, &pixel, &shape, nullptr, Checked());
  cl_kernel paint = cl.named("paint");
  set_arguments(paint, picture, 2);
  cl.run(cl.other, paint, {16});
  const size_t origin[] = {0, cl.pick<size_t>(2, 1), 0};
  const size_t box[] = {16, 1, 1};
  // expect unordered
  check(clEnqueueReadImage(cl.queue, picture, 1, origin, box, 0, 0, cl.words.data(), 0, {}, {}));
}

void image_over_buffer(Scene& cl) {
  cl_mem field = cl.zeros();
  const cl_image_format pixel{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = kWords, .buffer = field};
  cl_mem picture = clCreateImage(cl.context, 0, &pixel, &shape, nullptr, Checked());
  cl.store(cl.other, field, 0, 16);
  const size_t origin[] = {cl.pick<size_t>(15, 16), 0, 0};
  const size_t box[] = {16, 1, 1};
  // expect unordered
  check(clEnqueueReadImage(cl.queue, picture, 1, origin, box, 0, 0, cl.words.data(), 0, {}, {}));
}

void one_host_array(Scene& cl) {
  cl_event fetched = cl.read(cl.other, cl.zeros(), cl.words.data());
  // expect unordered
  cl.write(cl.queue, cl.zeros(), cl.words.data(), CL_FALSE, kBytes, cl.unless_faulty(fetched));
}

// The later command runs first.
void user_event(Scene& cl) {
  cl_mem field = cl.zeros();
  cl_event gate = cl.user_event();
  const cl_uint word = 0;
  check(clEnqueueFillBuffer(cl.queue, field, &word, 4, 0, kBytes, 1, &gate, nullptr));
  // expect unordered
  check(clEnqueueFillBuffer(cl.other, field, &word, 4, 0, kBytes, 0, nullptr, nullptr));
  check(cl.pick(clFlush, clFinish)(cl.other));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
}

void polling(Scene& cl) {
  cl_mem field = cl.zeros();
  cl_event stored = cl.store(cl.other, field);
  while (!cl.is_faulty &&
         info<cl_int>(clGetEventInfo, stored, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE)
    std::this_thread::yield();
  // expect unordered
  cl.total(cl.queue, field);
}

void callback(Scene& cl) {
  cl_mem field = cl.zeros();
  cl_event stored = cl.store(cl.other, field);
  std::atomic<bool> has_ended = cl.is_faulty;
  const auto tell = [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  if (!cl.is_faulty) check(clSetEventCallback(stored, CL_COMPLETE, tell, &has_ended));
  check(clReleaseEvent(stored));
  while (!has_ended) std::this_thread::yield();
  // expect unordered
  cl.total(cl.queue, field);
}

void another_thread(Scene& cl) {
  cl_mem field = cl.zeros();
  std::thread([&] {
    cl.store(cl.other, field);
    check(cl.pick(clFlush, clFinish)(cl.other));
  }).join();
  // expect unordered
  cl.total(cl.queue, field);
}

void svm(Scene& cl) {
  void* field = clSVMAlloc(cl.context, 0, kBytes, 0);
  cl_event stored = cl.store_through(cl.other, field);
  if (!cl.is_faulty) check(clWaitForEvents(1, &stored));
  // expect unordered
  check(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, cl.words.data(), field, kBytes, 0, {}, {}));
}

void usm(Scene& cl) {
  const auto copy = cl.extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL");
  void* field = cl.extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL")(
      cl.context, cl.device, nullptr, kBytes, 0, Checked());
  check(copy(cl.other, cl.pick(CL_FALSE, CL_TRUE), field, cl.words.data(), kBytes, 0, nullptr, nullptr));
  check(cl.extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL")(cl.store_kernel, 0,
                                                                                        field));
  set_argument(cl.store_kernel, 1, cl_uint{0});
  // expect unordered
  cl.run(cl.queue, cl.store_kernel, {kWords});
}

}  // namespace

Cases order_cases() {
  return {{"order.two_queues", two_queues},
          {"order.halves", halves},
          {"order.two_readers", two_readers},
          {"order.lanes", lanes},
          {"order.marker_is_no_barrier", marker_is_no_barrier},
          {"order.barrier_with_a_list", barrier_with_a_list},
          {"order.through_a_third_queue", through_a_third_queue},
          {"order.sub_buffers", sub_buffers},
          {"order.boxes", boxes},
          {"order.image_rows", image_rows},
          {"order.image_over_buffer", image_over_buffer},
          {"order.one_host_array", one_host_array},
          {"order.user_event", user_event},
          {"order.polling", polling},
          {"order.callback", callback},
          {"order.another_thread", another_thread},
          {"order.svm", svm},
          {"intel.usm", usm}};
}

void run_many(Scene& cl, const std::string& shape, size_t commands, size_t queue_count) {
  const bool is_fan = shape == "fan";
  std::vector<cl_command_queue> queues(queue_count);
  for (cl_command_queue& queue : queues)
    queue = cl.new_queue(is_fan ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  cl_mem field = cl.zeros(0, commands);
  cl_mem copy = cl.zeros(0, commands);
  cl_event last = nullptr;
  for (size_t index = 0; index < commands; ++index) {
    cl_command_queue queue = queues[index * 7919 % queue_count];
    const bool is_chained = shape == "ring" && last != nullptr;
    cl_event done = nullptr;
    // A ring passes one word on; the others each have a word of their own, which a fan also reads in common.
    check(clEnqueueCopyBuffer(queue, field, copy, is_fan ? 0 : 4 * index, shape == "ring" ? 0 : 4 * index, 4,
                              is_chained ? 1 : 0, is_chained ? &last : nullptr, &done));
    if (last != nullptr) check(clReleaseEvent(last));
    last = done;
    check(clFlush(queue));
    // Drivers slow down with many commands in flight.
    if (index % 2048 == 2047) check(clWaitForEvents(1, &last));
  }
  for (cl_command_queue queue : queues) check(clFinish(queue));
  cl.store(cl.queue, field, 0, commands);
  cl.finish();
}
