// What an application could ask to find the layer out. The harness compares the answers with a native run's.
#include <atomic>

#include "tests/apps/fidelity/cases.hpp"

namespace {

template <class Element, class Query, class... Keys>
void observe_list(const std::string& what, Query query, Keys... keys) {
  size_t size = 0;
  std::string text = "status " + std::to_string(query(keys..., 0, nullptr, &size));
  text += ", " + std::to_string(size) + " bytes:";
  for (const Element element : info_list<Element>(query, keys...)) text += " " + std::to_string(element);
  observe(what, text);
}

void observe_profiling(const std::string& what, cl_event event) {
  cl_ulong previous = 0;
  for (const cl_profiling_info when :
       {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END}) {
    cl_ulong time = 0;
    observe(what + " profiling", clGetEventProfilingInfo(event, when, sizeof time, &time, nullptr));
    observe(what + " in order", time >= previous);
    previous = time;
  }
}

void observe_queue(Session& cl, cl_command_queue queue) {
  observe_list<cl_ulong>("properties", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if (cl.version() >= 30)
    observe_list<cl_ulong>("array", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY);
  char too_small = 0;
  observe("short answer", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, &too_small, nullptr));
  const View data = cl.buffer();
  cl_event launched = nullptr;
  cl_event marked = nullptr;
  cl.stir(data, data, {.queue = queue, .event = &launched});
  check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marked));
  check(clFinish(queue));
  observe_profiling("launch", launched);
  cl_ulong time = 0;
  observe("marker profiling",
          clGetEventProfilingInfo(marked, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
  cl.verify(data);
}

void plain_queues(Session& cl) {
  observe_queue(cl, cl.queue);
  observe_queue(cl, cl.new_queue(CL_QUEUE_PROFILING_ENABLE));
  cl_int status = CL_SUCCESS;
  clCreateCommandQueue(cl.context, cl.device, 1 << 20, &status);
  observe("unknown property", status);
}

void queues_with_properties(Session& cl) {
  need(cl.version() >= 20, "OpenCL 2.0");
  using List = std::vector<cl_queue_properties>;
  for (const List& list : {List{}, List{0}, List{CL_QUEUE_PROPERTIES, 0, 0},
                           List{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}})
    observe_queue(cl, clCreateCommandQueueWithProperties(cl.context, cl.device,
                                                         list.empty() ? nullptr : list.data(), Checked()));
}

void program_queries(Session& cl) {
  for (const char* options : {static_cast<const char*>(nullptr), " -D A=1  -cl-kernel-arg-info"}) {
    cl_program program = cl.program(kStirSource);
    check(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));
    observe("options", info_text(clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_OPTIONS));
    observe("source", info_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE));
    cl_kernel kernel = kernel_of(program, "stir");
    const View data = cl.buffer();
    cl.stir(data, data, {.kernel = kernel});
    cl.verify(data);
    observe_list<char>("argument name", clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME);
  }
}

void memory_queries(Session& cl) {
  const View parent = cl.buffer(2 * kBlock, CL_MEM_HOST_NO_ACCESS);
  const View in = parent.part(kBlock, kBlock, CL_MEM_READ_ONLY);
  const View out = cl.buffer(kBlock, CL_MEM_HOST_READ_ONLY);
  cl.stir(in, out);
  cl.verify(out);
  for (const View& view : {parent, in, out}) {
    observe_list<cl_ulong>("flags", clGetMemObjectInfo, view.memory, CL_MEM_FLAGS);
    observe_list<cl_uint>("map count", clGetMemObjectInfo, view.memory, CL_MEM_MAP_COUNT);
  }
  cl_uint word = 0;
  observe("forbidden read",
          clEnqueueReadBuffer(cl.queue, parent.memory, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr));
}

// Behind a user event, the event that the application holds may not be the driver's own for the kernel.
void gated_event_queries(Session& cl) {
  static std::atomic<cl_event> reported;
  const auto report = [](cl_event event, cl_int, void*) {
    reported = event;
    reported.notify_all();
  };
  for (cl_command_queue queue : {cl.queue, cl.new_queue(CL_QUEUE_PROFILING_ENABLE)}) {
    const View data = cl.buffer();
    cl_event gate = cl.user_event();
    cl_event done = nullptr;
    cl.stir(data, data, {.queue = queue, .after = {gate}, .event = &done});
    check(clRetainEvent(done));
    check(clReleaseEvent(done));
    observe_list<cl_uint>("command type", clGetEventInfo, done, CL_EVENT_COMMAND_TYPE);
    require(info<cl_command_queue>(clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE) == queue);
    require(info<cl_context>(clGetEventInfo, done, CL_EVENT_CONTEXT) == cl.context);
    require(info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_RUNNING);
    observe_profiling("pending", done);
    observe("set as a user event", clSetUserEventStatus(done, CL_COMPLETE));
    reported = nullptr;
    check(clSetEventCallback(done, CL_COMPLETE, report, nullptr));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clWaitForEvents(1, &done));
    observe("status", info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS));
    observe_profiling("complete", done);
    reported.wait(nullptr);
    require(reported == done);
    cl.verify(data);
  }
}

void observe_refusal(const std::string& what, cl_int status, Here here = {}) {
  require(status != CL_SUCCESS, here);
  observe(what, status);
}

void refused_arguments(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl_kernel kernel = cl.stir_kernel();
  set_stir_arguments(kernel, in, out);
  const cl_ulong wide = 99;
  observe_refusal("wrong size", clSetKernelArg(kernel, 3, sizeof wide, &wide));
  observe_refusal("wrong index", clSetKernelArg(kernel, 4, sizeof(cl_uint), &wide));
  observe_refusal("huge index", clSetKernelArg(kernel, 1 << 30, sizeof(cl_uint), &wide));
  observe_refusal("short handle", clSetKernelArg(kernel, 1, sizeof(cl_uint), &in.memory));
  cl.launch(kernel);
  expect_stir(in, out);
  cl.verify(out);
}

void refused_launches(Session& cl) {
  const View data = cl.buffer();
  cl_kernel kernel = cl.stir_kernel();
  const size_t one[] = {1, 1, 1, 1};
  const size_t huge = 1 << 30;
  cl_event untouched = nullptr;
  const auto refuse = [&](const char* what, cl_command_queue queue, cl_uint dimensions, const size_t* local) {
    observe_refusal(what, clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, local ? local : one,
                                                 local, 0, nullptr, &untouched));
    observe("event left alone", untouched == nullptr);
  };
  refuse("arguments unset", cl.queue, 1, nullptr);
  cl.stir(data, data);
  refuse("no dimensions", cl.queue, 0, nullptr);
  refuse("four dimensions", cl.queue, 4, nullptr);
  refuse("huge work-group", cl.queue, 1, &huge);

  refuse("no queue", nullptr, 1, nullptr);
  cl.stir(data, data);
  cl.verify(data);
}

void refused_objects(Session& cl) {
  const View data = cl.buffer();
  cl_int status = CL_SUCCESS;
  clCreateBuffer(cl.context, 0, 0, nullptr, &status);
  observe_refusal("empty buffer", status);
  const cl_buffer_region outside{0, 2 * data.size()};
  clCreateSubBuffer(data.memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &outside, &status);
  observe_refusal("sub-buffer outside", status);
  clCreateKernel(cl.stir_program(), "missing", &status);
  observe_refusal("missing kernel", status);
  clCreateProgramWithSource(cl.context, 0, nullptr, nullptr, &status);
  observe_refusal("no source", status);
  cl.stir(data, data);
  observe_refusal("rebuild under a kernel",
                  clBuildProgram(cl.stir_program(), 0, nullptr, "-Dstep=count", nullptr, nullptr));
  observe_refusal("write outside", clEnqueueWriteBuffer(cl.queue, data.memory, CL_TRUE, 4, data.size(),
                                                        data.model.data(), 0, nullptr, nullptr));
  cl.stir(data, data, {.kernel = kernel_of(cl.stir_program(), "stir_too")});
  cl.verify(data);
}

void platform_queries(Session& cl) {
  for (cl_platform_id platform : all_platforms()) {
    observe("platform", info_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    observe("extensions", info_text(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS));
    for (const char* name : {"clCommandNDRangeKernelKHR", "clUpdateMutableCommandsKHR", "clHostMemAllocINTEL",
                             "clCreateProgramWithILKHR", "clNoSuchFunction"})
      observe(name, clGetExtensionFunctionAddressForPlatform(platform, name) != nullptr);
  }
  const View data = cl.buffer();
  cl.stir(data, data);
  cl.verify(data);
}

const Topic kInvisibilityCases("invisible", {{"queues", plain_queues},
                                             {"queues_with_properties", queues_with_properties},
                                             {"programs", program_queries},
                                             {"memory", memory_queries},
                                             {"gated_event", gated_event_queries},
                                             {"platforms", platform_queries},
                                             {"refused_arguments", refused_arguments},
                                             {"refused_launches", refused_launches},
                                             {"refused_objects", refused_objects}});

}  // namespace
