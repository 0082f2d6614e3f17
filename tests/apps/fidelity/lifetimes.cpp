// Objects that are released, reused or copied, and calls made as the process ends.
#include <atomic>
#include <cstdlib>

#include "tests/apps/fidelity/cases.hpp"

namespace {

void released_while_queued(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl_program program = cl.build(cl.program(kStirSource));
  cl_kernel kernel = kernel_of(program, "stir");
  cl_event gate = cl.user_event();
  check(clReleaseProgram(program));
  cl.stir(in, out, {.kernel = kernel, .after = {gate}});
  check(clReleaseKernel(kernel));
  check(clReleaseMemObject(in.memory));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clReleaseEvent(gate));
  cl.verify(out);
}

void queue_and_context_released_early(Session&) {
  Session own;
  const View data = own.buffer();
  cl_event done = nullptr;
  own.stir(data, data, {.event = &done});
  Words words(kBlock);
  cl_event read = nullptr;
  check(
      clEnqueueReadBuffer(own.queue, data.memory, CL_FALSE, 0, data.size(), words.data(), 0, nullptr, &read));
  check(clReleaseEvent(done));
  check(clReleaseMemObject(data.memory));
  check(clReleaseCommandQueue(own.queue));
  check(clReleaseContext(own.context));
  check(clWaitForEvents(1, &read));
  require(words == *data.allocation);
}

// Allocators hand the same addresses out again, to objects of other sizes and kinds.
void handles_reused(Session& cl) {
  for (size_t round = 0; round < 12; ++round) {
    const View in = cl.buffer(10 + round % 3);
    const View out = cl.buffer(20 - round % 4);
    cl_kernel kernel = kernel_of(cl.stir_program(), round % 2 ? "stir" : "stir_too");
    cl_command_queue queue = cl.new_queue(round % 3 ? 0 : CL_QUEUE_PROFILING_ENABLE);
    cl.stir(in, out, {.queue = queue, .kernel = kernel});
    check(clFinish(queue));
    observe("queue properties",
            info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES));
    cl.verify(out);
    check(clReleaseKernel(kernel));
    check(clReleaseCommandQueue(queue));
    for (const View& view : {in, out}) check(clReleaseMemObject(view.memory));
  }
}

void retained_then_released(Session& cl) {
  const View data = cl.buffer();
  cl_kernel kernel = cl.stir_kernel();
  check(clRetainMemObject(data.memory));
  check(clRetainKernel(kernel));
  check(clRetainCommandQueue(cl.queue));
  check(clReleaseMemObject(data.memory));
  check(clReleaseKernel(kernel));
  check(clReleaseCommandQueue(cl.queue));
  cl.stir(data, data);
  cl.verify(data);
}

// An application that waits for this callback hangs if anything else keeps the buffer alive.
void destructor_callback(Session& cl) {
  static std::atomic<bool> destroyed;
  const View in = cl.buffer();
  const View out = cl.buffer();
  const auto on_destroyed = [](cl_mem, void*) {
    destroyed = true;
    destroyed.notify_all();
  };
  check(clSetMemObjectDestructorCallback(in.memory, on_destroyed, nullptr));
  cl.stir(in, out);
  cl.verify(out);
  check(clFinish(cl.queue));
  check(clReleaseKernel(cl.stir_kernel()));
  check(clReleaseMemObject(in.memory));
  destroyed.wait(false);
}

void cloned_kernel(Session& cl) {
  need(cl.version() >= 21, "OpenCL 2.1");
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl_kernel original = cl.stir_kernel();
  set_stir_arguments(original, in, out, 1);
  cl_kernel clone = clCloneKernel(original, Checked());
  set_argument(original, 3, cl_uint(2));
  cl.launch(clone);
  expect_stir(in, out, 1);
  cl.launch(original);
  expect_stir(in, out, 2);
  cl.verify(out);
}

void enqueued_as_task(Session& cl) {
  const View data = cl.buffer();
  set_stir_arguments(cl.stir_kernel(), data, data);
  cl_event done = nullptr;
  check(clEnqueueTask(cl.queue, cl.stir_kernel(), 0, nullptr, &done));
  observe("command type", info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
  expect_stir(data, data);
  cl.verify(data);
}

Session* last_session = nullptr;

void stir_once_more() {
  const View data = last_session->buffer();
  last_session->stir(data, data);
  last_session->verify(data);
}

void launch_from_exit_handler(Session& cl) {
  last_session = &cl;
  stir_once_more();
  require(std::atexit(stir_once_more) == 0);
}

// Constructed before the first OpenCL call, so destroyed after every exit handler that a layer registers.
struct LaunchOnDestruction {
  bool armed = false;
  ~LaunchOnDestruction() {
    if (armed) stir_once_more();
  }
} launch_on_destruction;

void launch_from_static_destructor(Session& cl) {
  last_session = &cl;
  stir_once_more();
  launch_on_destruction.armed = true;
}

const Topic kLifetimeCases("lifetime",
                           {{"released_while_queued", released_while_queued},
                            {"queue_and_context_released_early", queue_and_context_released_early},
                            {"handles_reused", handles_reused},
                            {"retained_then_released", retained_then_released},
                            {"destructor_callback", destructor_callback},
                            {"cloned_kernel", cloned_kernel},
                            {"task", enqueued_as_task},
                            {"exit_handler", launch_from_exit_handler},
                            {"static_destructor", launch_from_static_destructor}});

}  // namespace
