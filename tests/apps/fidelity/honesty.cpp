// Launches that no snapshot can make whole. Replay must say so, and why.
#include <CL/cl_icd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/apps/fidelity/cases.hpp"

namespace {

void through_a_pipe(Session& cl) {
  need(cl.has_c_feature("__opencl_c_pipes"), "pipes");
  cl_program program = cl.build(cl.program(R"(
      kernel void produce(global uint* data, write_only pipe uint out) { write_pipe(out, data); }
      kernel void consume(global uint* data, read_only pipe uint in) { read_pipe(in, data + 1); })"),
                                "-cl-std=CL3.0");
  cl_mem pipe = clCreatePipe(cl.context, 0, sizeof(cl_uint), 4, nullptr, Checked());
  const View data = cl.buffer(2);
  for (const char* name : {"produce", "consume"}) {
    cl_kernel kernel = kernel_of(program, name);
    set_arguments(kernel, data, pipe);
    cl.launch(kernel);
    expect({}, unsound("pipe"));
  }
  data.model[1] = data.model[0];
  cl.verify(data);
}

void device_side_enqueue(Session& cl) {
  need(cl.has_c_feature("__opencl_c_device_enqueue"), "device-side enqueue");
  const cl_queue_properties on_device[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue device_queue =
      clCreateCommandQueueWithProperties(cl.context, cl.device, on_device, Checked());
  observe("properties",
          info<cl_command_queue_properties>(clGetCommandQueueInfo, device_queue, CL_QUEUE_PROPERTIES));
  cl_kernel kernel = cl.kernel(R"(kernel void parent(global uint* data) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ data[0] += 1; }); })",
                               "parent", "-cl-std=CL3.0");
  const View data = cl.buffer(1);
  set_arguments(kernel, data);
  cl.launch(kernel);
  expect({}, unsound("enqueue|device.* queue"));
  data.model[0] += 1;
  cl.verify(data);
}

// The launches around it are whole, though it changes their buffer.
void native_kernel(Session& cl) {
  need(info<cl_device_exec_capabilities>(clGetDeviceInfo, cl.device, CL_DEVICE_EXECUTION_CAPABILITIES) &
           CL_EXEC_NATIVE_KERNEL,
       "native kernels");
  const View data = cl.buffer();
  cl.stir(data, data);
  void* block = data.memory;
  const void* place = &block;
  const auto increment = [](void* arguments) { ++**static_cast<cl_uint**>(arguments); };
  check(clEnqueueNativeKernel(cl.queue, increment, &block, sizeof block, 1, &data.memory, &place, 0, nullptr,
                              nullptr));
  expect({}, unsound("native"));
  data.model[0] += 1;
  cl.stir(data, data);
  cl.verify(data);
}

// No driver that runs without a GPU has working built-in kernels or OpenGL sharing, so two cases lend it
// those.
cl_icd_dispatch* driver_table = nullptr;

template <class Slot, class Function>
void lend_to_driver(Session& cl, Slot cl_icd_dispatch::*slot, Function function) {
  driver_table = *reinterpret_cast<cl_icd_dispatch**>(cl.context);
  const auto address = reinterpret_cast<uintptr_t>(&(driver_table->*slot));
  require(mprotect(reinterpret_cast<void*>(address - address % getpagesize()), 1, PROT_READ | PROT_WRITE) ==
          0);
  driver_table->*slot = function;
}

void built_in_kernel(Session& cl) {
  lend_to_driver(cl, &cl_icd_dispatch::clCreateProgramWithBuiltInKernels,
                 [](cl_context context, cl_uint, const cl_device_id*, const char*, cl_int* status) {
                   const char* source = kStirSource;
                   cl_program program =
                       driver_table->clCreateProgramWithSource(context, 1, &source, nullptr, status);
                   check(driver_table->clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
                   return program;
                 });
  cl_program program = clCreateProgramWithBuiltInKernels(cl.context, 1, &cl.device, "stir", Checked());
  const View data = cl.buffer();
  cl.enqueue_stir(data, data, {.kernel = kernel_of(program, "stir")});
  expect_stir(data, data, 7, unsound("built-in"));
  cl.verify(data);
}

void shared_with_graphics(Session& cl) {
  static Words vertices = fresh_words(kBlock);
  lend_to_driver(cl, &cl_icd_dispatch::clCreateFromGLBuffer,
                 [](cl_context context, cl_mem_flags flags, cl_GLuint, cl_int* status) {
                   return driver_table->clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR,
                                                       kBlock * sizeof(cl_uint), vertices.data(), status);
                 });
  const View shared{clCreateFromGLBuffer(cl.context, CL_MEM_READ_WRITE, 1, Checked()), nullptr, vertices};
  const View out = cl.buffer();
  cl.enqueue_stir(shared, out);
  expect_stir(shared, out, 7, unsound("graphics|GL"));
  cl.verify(out);
}

// Only the first launch finds the variable as the build left it.
void program_scope_variable(Session& cl) {
  need(cl.has_c_feature("__opencl_c_program_scope_global_variables"), "program-scope variables");
  cl_kernel kernel =
      cl.kernel("global uint calls = 10;\nkernel void count(global uint* out) { *out = ++calls; }", "count",
                "-cl-std=CL3.0");
  const View out = cl.buffer(1);
  set_arguments(kernel, out);
  cl.launch(kernel);
  expect({}, {"exact unverified skipped", "program-scope"});
  cl.launch(kernel);
  expect({}, unsound("program-scope"));
  out.assign({12});
  cl.verify(out);
}

// Replayed alone, the second launch follows a null pointer.
void program_scope_pointer(Session& cl) {
  need(cl.has_c_feature("__opencl_c_program_scope_global_variables"), "program-scope variables");
  cl_program program = cl.build(cl.program(R"(global uint* global kept;
      kernel void keep(global uint* data) { kept = data; }
      kernel void use(global uint* data) { data[1] = *kept; })"),
                                "-cl-std=CL3.0");
  const View data = cl.buffer(2);
  for (const char* name : {"keep", "use"}) {
    cl_kernel kernel = kernel_of(program, name);
    set_arguments(kernel, data);
    cl.launch(kernel);
    expect({}, {"exact unverified", "program-scope"});
  }
  data.model[1] = data.model[0];
  cl.verify(data);
}

void kernel_disagrees_with_itself(Session& cl) {
  need(info_text(clGetPlatformInfo, cl.platform, CL_PLATFORM_NAME) == "Portable Computing Language",
       "a cycle counter");
  cl_kernel kernel =
      cl.kernel("kernel void now(global ulong* out) { *out = __builtin_readcyclecounter(); }", "now");
  set_arguments(kernel, cl.buffer(2));
  cl.launch(kernel);
  expect({}, {"mismatch", "varies from run to run"});
  check(clFinish(cl.queue));
}

const Topic kHonestyCases("honest", {{"pipe", through_a_pipe},
                                     {"device_side_enqueue", device_side_enqueue},
                                     {"native_kernel", native_kernel},
                                     {"built_in_kernel", built_in_kernel},
                                     {"graphics_interop", shared_with_graphics},
                                     {"program_scope_variable", program_scope_variable},
                                     {"pointer_at_program_scope", program_scope_pointer},
                                     {"kernel_disagrees_with_itself", kernel_disagrees_with_itself}});

}  // namespace
