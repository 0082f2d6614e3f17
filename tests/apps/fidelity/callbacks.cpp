// Callbacks that a driver runs from within a query or a release. The layer makes such calls of its own, on
// threads that hold the application's locks.
#include <atomic>
#include <chrono>
#include <thread>

#include "tests/apps/fidelity/cases.hpp"

namespace {

// Natively, no enqueue runs a callback that was set on something else.
thread_local bool is_enqueuing = false;
std::atomic<int> called = 0;

void note_call() {
  require(!is_enqueuing);
  ++called;
  called.notify_all();
}

void await_calls(int count) {
  for (int seen = called; seen < count; seen = called) called.wait(seen);
}

void enqueue_for_a_while(Session& cl, const View& data) {
  for (int round = 0; round < 3; ++round) {
    is_enqueuing = true;
    cl.stir(data, data);
    is_enqueuing = false;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
}

// The first keeps the driver's thread busy, so that the second is due when the layer asks about its event.
void due_at_status_query(Session& cl) {
  cl.extension<void*>("clCreateAliasTEST");
  static std::atomic<bool> may_return = false;
  const View data = cl.buffer();
  cl.stir_kernel();
  cl_command_queue other = cl.new_queue();
  cl_event gate = cl.user_event();
  cl_event filled = nullptr;
  const cl_uint word = 0;
  check(
      clEnqueueFillBuffer(other, cl.buffer().memory, &word, sizeof word, 0, sizeof word, 1, &gate, &filled));
  check(clSetEventCallback(
      gate, CL_COMPLETE, [](cl_event, cl_int, void*) { may_return.wait(false); }, nullptr));
  check(clSetEventCallback(
      filled, CL_COMPLETE,
      [](cl_event event, cl_int, void*) {
        require(info<cl_command_type>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) ==
                CL_COMMAND_FILL_BUFFER);
        note_call();
      },
      nullptr));
  check(clReleaseEvent(filled));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFlush(other));
  enqueue_for_a_while(cl, data);
  may_return = true;
  may_return.notify_all();
  cl.verify(data);
  await_calls(1);
}

// The layer's event is the last thing that keeps the other context alive.
void context_goes_with_its_last_event(Session& cl) {
  need(cl.version() >= 30, "OpenCL 3.0");
  constexpr size_t kSlowToFill = 16 << 20;
  const View data = cl.buffer();
  cl.stir_kernel();
  for (int round = 1; round <= 3; ++round) {
    const Session other({cl.device});
    check(clSetContextDestructorCallback(
        other.context, [](cl_context, void*) { note_call(); }, nullptr));
    cl_mem buffer = clCreateBuffer(other.context, 0, kSlowToFill, nullptr, Checked());
    check(clSetMemObjectDestructorCallback(
        buffer, [](cl_mem, void*) { note_call(); }, nullptr));
    check(clEnqueueFillBuffer(other.queue, buffer, "", 1, 0, kSlowToFill, 0, nullptr, nullptr));
    check(clReleaseMemObject(buffer));
    check(clReleaseCommandQueue(other.queue));
    check(clReleaseContext(other.context));
    enqueue_for_a_while(cl, data);
    await_calls(2 * round);
  }
  cl.verify(data);
}

// It hears of the application's mistake, and of nothing that the layer asks for.
void context_reports_errors(Session& cl) {
  cl.context = clCreateContext(
      nullptr, 1, &cl.device, [](const char*, const void*, size_t, void*) { ++called; }, nullptr, Checked());
  cl.queue = cl.new_queue();
  const View out = cl.buffer();
  cl.stir(cl.buffer(kBlock, CL_MEM_HOST_NO_ACCESS), out);
  cl.verify(out);
  observe("before", called);
  require(clCreateBuffer(cl.context, 0, 0, nullptr, nullptr) == nullptr);
  observe("after", called);
}

void svm_freed_by_callback(Session& cl) {
  need(cl.version() >= 20 && info<cl_bitfield>(clGetDeviceInfo, cl.device, CL_DEVICE_SVM_CAPABILITIES) != 0,
       "SVM");
  void* pointer = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 64, 0);
  const auto free = [](cl_command_queue, cl_uint count, void** pointers, void* context) {
    require(count == 1);
    clSVMFree(static_cast<cl_context>(context), pointers[0]);
    ++called;
    called.notify_all();
  };
  check(clEnqueueSVMFree(cl.queue, 1, &pointer, free, cl.context, 0, nullptr, nullptr));
  const View data = cl.buffer();
  cl.stir(data, data);
  cl.verify(data);
  await_calls(1);
}

const Topic kCallbackCases("callback",
                           {{"due_at_status_query", due_at_status_query},
                            {"context_goes_with_its_last_event", context_goes_with_its_last_event},
                            {"context_reports_errors", context_reports_errors},
                            {"svm_freed", svm_freed_by_callback}});

}  // namespace
