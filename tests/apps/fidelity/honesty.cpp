// Launches that no snapshot can make whole. Replay must say so, and why.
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

void built_in_kernel(Session& cl) {
  const char* name = "pocl.add.i8";
  need(info_text(clGetDeviceInfo, cl.device, CL_DEVICE_BUILT_IN_KERNELS).find(name) != std::string::npos,
       name);
  cl_program program = clCreateProgramWithBuiltInKernels(cl.context, 1, &cl.device, name, Checked());
  need(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS,
       "the files of its built-in kernels");
  cl_kernel kernel = kernel_of(program, name);
  const View in = cl.buffer(1);
  const View sum = cl.buffer(1);
  set_arguments(kernel, in, in, sum);
  cl.launch(kernel, {4});
  expect({}, unsound("built-in"));
  sum.assign({(in.model[0] & 0x7f7f7f7f) << 1});  // each byte doubled
  cl.verify(sum);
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

void kernel_disagrees_with_itself(Session& cl) {
  need(info_text(clGetPlatformInfo, cl.platform, CL_PLATFORM_NAME) == "Portable Computing Language",
       "a cycle counter");
  cl_kernel kernel =
      cl.kernel("kernel void now(global ulong* out) { *out = __builtin_readcyclecounter(); }", "now");
  set_arguments(kernel, cl.buffer(2));
  cl.launch(kernel);
  expect({}, {"mismatch", "itself"});
  check(clFinish(cl.queue));
}

const Topic kHonestyCases("honest", {{"pipe", through_a_pipe},
                                     {"device_side_enqueue", device_side_enqueue},
                                     {"native_kernel", native_kernel},
                                     {"built_in_kernel", built_in_kernel},
                                     {"program_scope_variable", program_scope_variable},
                                     {"kernel_disagrees_with_itself", kernel_disagrees_with_itself}});

}  // namespace
