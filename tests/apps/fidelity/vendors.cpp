// Vendors' extensions, and calls that no layer can know. Most need the driver of tests/gpu_like.
#include <CL/cl_ext.h>

#include <array>

#include "tests/apps/fidelity/programs.hpp"

namespace {

void need_gpu_like(Session& cl) { cl.extension<void*>("clCreateAliasTEST"); }

View over(cl_mem memory, Words& words) { return {memory, nullptr, words}; }

void stir_and_verify(Session& cl, const View& in, const View& out) {
  cl.stir(in, out);
  cl.verify(out);
}

void nvidias_buffer(Session& cl) {
  Words words = fresh_words(kBlock);
  const auto create = cl.extension<cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*)>(
      "clCreateBufferNV");
  stir_and_verify(
      cl, cl.buffer(),
      over(create(cl.context, CL_MEM_COPY_HOST_PTR, 1, 4 * kBlock, words.data(), Checked()), words));
}

// The second `stir` reads what `paint` wrote through the image.
void intels_image_over_buffer(Session& cl) {
  const View data = cl.buffer();
  const View out = cl.buffer();
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, kBlock / 4};
  shape.buffer = data.memory;
  cl_mem image = cl.extension<decltype(&clCreateImageWithProperties)>("clCreateImageWithPropertiesINTEL")(
      cl.context, nullptr, CL_MEM_READ_WRITE, &format, &shape, nullptr, Checked());
  cl_kernel paint = cl.kernel(
      "kernel void paint(write_only image1d_buffer_t to) { write_imageui(to, 1, (uint4)42); }", "paint");
  cl.stir(data, out);
  set_arguments(paint, image);
  cl.launch(paint);
  std::fill_n(&data.model[4], 4, 42);
  expect({{0, data.bytes()}});
  stir_and_verify(cl, data, out);
}

// Both descriptors have the same address, and their memory has not.
void host_pointer_is_a_descriptor(Session& cl) {
  need_gpu_like(cl);
  static std::array<Words, 2> words{fresh_words(kBlock), fresh_words(kBlock)};
  std::vector<View> views;
  cl_mem_ion_host_ptr descriptor{{CL_MEM_ION_HOST_PTR_QCOM}, -1};
  for (Words& each : words) {
    descriptor.ion_hostptr = each.data();
    views.push_back(over(clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM,
                                        4 * kBlock, &descriptor, Checked()),
                         each));
  }
  stir_and_verify(cl, views[0], views[1]);
}

// One only needs asking for, and one needs Intel's flag.
void past_the_stated_limit(Session& cl) {
  need_gpu_like(cl);
  const auto limit = info<cl_ulong>(clGetDeviceInfo, cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  cl_kernel kernel = cl.kernel(
      "kernel void last(global uint* large, global uint* out, ulong at) { *out = large[at]; }", "last");
  const auto create =
      cl.extension<decltype(&clCreateBufferWithProperties)>("clCreateBufferWithPropertiesINTEL");
  const cl_mem_properties unrestricted[] = {CL_MEM_FLAGS, 1 << 23, 0};
  const View out = cl.buffer(1);
  for (const cl_ulong size : {limit + 4, 2 * limit + 4}) {
    Words words(size / 4);
    words.back() = out.model[0] = size;
    set_arguments(kernel,
                  create(cl.context, size > 2 * limit ? unrestricted : nullptr, CL_MEM_COPY_HOST_PTR, size,
                         words.data(), Checked()),
                  out, size / 4 - 1);
    cl.launch(kernel);
    expect({{1, out.bytes()}});
    cl.verify(out);
  }
}

// Only a later command of this thread lets the launch run.
void launch_behind_semaphore(Session& cl) {
  need_gpu_like(cl);
  cl_semaphore_khr semaphore = cl.extension<clCreateSemaphoreWithPropertiesKHR_fn>(
      "clCreateSemaphoreWithPropertiesKHR")(cl.context, nullptr, Checked());
  const View out = cl.buffer();
  check(cl.extension<clEnqueueWaitSemaphoresKHR_fn>("clEnqueueWaitSemaphoresKHR")(
      cl.queue, 1, &semaphore, nullptr, 0, nullptr, nullptr));
  cl.stir(cl.buffer(), out);
  check(cl.extension<clEnqueueSignalSemaphoresKHR_fn>("clEnqueueSignalSemaphoresKHR")(
      cl.new_queue(), 1, &semaphore, nullptr, 0, nullptr, nullptr));
  stir_and_verify(cl, out, out);
}

struct Addressed {
  explicit Addressed(Session& cl) : words(fresh_words(2 * kBlock)) {
    need(extension_version(cl, "cl_ext_buffer_device_address") >= CL_MAKE_VERSION(1, 0, 0),
         "cl_ext_buffer_device_address 1.0");
    const cl_mem_properties properties[] = {0x5000, CL_TRUE, 0};
    view = over(clCreateBufferWithProperties(cl.context, properties, CL_MEM_COPY_HOST_PTR, 4 * words.size(),
                                             words.data(), Checked()),
                words);
    address = info<cl_ulong>(clGetMemObjectInfo, view.memory, 0x5001);
  }

  Words words;
  View view;
  cl_ulong address;
};

// It takes the place of an argument that was a buffer, and then serves as a buffer and a sub-buffer itself.
void device_address_as_argument(Session& cl) {
  const Addressed target(cl);
  const View in = cl.buffer();
  cl.stir(in, cl.buffer());
  check(cl.extension<cl_int (*)(cl_kernel, cl_uint, cl_ulong)>("clSetKernelArgDevicePointerEXT")(
      cl.stir_kernel(), 1, target.address + 4 * kBlock));
  cl.launch(cl.stir_kernel());
  expect_stir(in, {nullptr, nullptr, target.view.model.subspan(kBlock)});
  cl.stir(target.view, in);
  stir_and_verify(cl, in, target.view.part(kBlock, kBlock));
  check(clReleaseMemObject(target.view.memory));
}

void device_address_in_memory(Session& cl) {
  const Addressed target(cl);
  cl_kernel kernel = cl.kernel(R"(kernel void follow(global ulong* stored, ulong passed, global uint* out) {
      *out = *(global uint*)*stored + ++*(global uint*)passed; })",
                               "follow");
  cl_ulong stored = target.address + 8;
  const View out = cl.buffer(1);
  set_arguments(kernel, clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof stored, &stored, Checked()),
                target.address + 4, out);
  check(clSetKernelExecInfo(kernel, 0x5002, sizeof target.address, &target.address));
  for (int round = 0; round < 2; ++round) {
    cl.launch(kernel);
    out.model[0] = target.words[2] + ++target.view.model[1];
    expect({{2, out.bytes()}});
  }
  cl.verify(out);
}

void variable_written_by_host(Session& cl) {
  const auto find = cl.extension<cl_int (*)(cl_device_id, cl_program, const char*, size_t*, void**)>(
      "clGetDeviceGlobalVariablePointerINTEL");
  cl_program program = cl.build(
      cl.program("global uint amount = 7;\nkernel void add(global uint* data) { data[0] += amount++; }"),
      "-cl-std=CL2.0");
  size_t size = 0;
  void* variable = nullptr;
  check(find(cl.device, program, "amount", &size, &variable));
  for (const cl_uint amount : {42, 90}) {
    check(cl.extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL")(cl.queue, CL_TRUE, variable, &amount,
                                                                        sizeof amount, 0, nullptr, nullptr));
    run_add(cl, program, amount);
    run_add(cl, program, amount + 1);
  }
}

void variable_reached_by_pointer(Session& cl) {
  const auto find = cl.extension<cl_int (*)(cl_device_id, cl_program, const char*, size_t*, void**)>(
      "clGetDeviceGlobalVariablePointerINTEL");
  cl_program program = cl.build(cl.program(R"(global uint count = 7;
      kernel void k(global volatile uint* out, ulong address) { ++*(global volatile uint*)address; *out = count; })"),
                                "-cl-std=CL2.0");
  size_t size = 0;
  void* variable = nullptr;
  check(find(cl.device, program, "count", &size, &variable));
  cl_kernel kernel = kernel_of(program, "k");
  const View out = cl.buffer(1);
  set_arguments(kernel, out, variable);
  cl.launch(kernel);
  expect({}, unsound("pointer to its program-scope variable count"));
  out.assign({8});
  cl.verify(out);
}

// The kernel may reach the other device's memory, so its snapshot holds that too.
void usm_of_another_device(Session& first) {
  const auto devices = devices_of(first.platform);
  need(devices.size() > 1, "a second device");
  Session cl(devices);
  const auto allocate = cl.extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL");
  allocate(cl.context, devices[1], nullptr, 64, 0, Checked());
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(cl.stir_kernel(), CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes,
                            &yes));
  const View out = cl.buffer();
  cl.stir(cl.buffer(), out);
  cl_event gate = cl.user_event();
  cl.enqueue_stir(out, out, {.after = {gate}});
  expect_stir(out, out, 7, {"absent"});
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  cl.verify(out);
}

// The launch before it leaves an argument that must not be taken for its own, and inputs that it changes.
void unknown_setter(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl.stir(in, out);
  check(cl.extension<cl_int (*)(cl_kernel, cl_uint, cl_mem)>("clSetKernelArgBufferTEST")(cl.stir_kernel(), 1,
                                                                                         in.memory));
  cl.launch(cl.stir_kernel());
  expect_stir(in, in, 7, unsound("clSetKernelArgBufferTEST"));
  stir_and_verify(cl, in, out);
}

void unknown_settings(Session& cl) {
  const auto set_mode = cl.extension<cl_int (*)(cl_kernel, cl_uint)>("clSetKernelModeTEST");
  const void* pointer = cl.extension<void* (*)(cl_context, size_t)>("clAllocateTEST")(cl.context, 64);
  const View data = cl.buffer();
  const auto launch_after = [&](const char* reason, auto set) {
    cl_kernel kernel = kernel_of(cl.stir_program(), "stir");
    check(set(kernel));
    cl.enqueue_stir(data, data, {.kernel = kernel});
    expect_stir(data, data, 7, unsound(reason));
    cl.stir(data, data);
  };
  launch_after("clSetKernelModeTEST", [&](cl_kernel kernel) { return set_mode(kernel, 1); });
  launch_after("0x7777", [&](cl_kernel kernel) {
    return clSetKernelExecInfo(kernel, 0x7777, sizeof pointer, &pointer);
  });
  launch_after("declares a pointer", [&](cl_kernel kernel) {
    return clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer);
  });
  cl.verify(data);
}

// A kernel and then the host write known memory through the alias.
void write_through_alias(Session& cl, const char* constructor, const char* reason) {
  const View data = cl.buffer();
  const View out = cl.buffer();
  const View alias{cl.extension<cl_mem (*)(cl_mem, cl_int*)>(constructor)(data.memory, Checked()), nullptr,
                   data.model};
  cl.stir(data, out);
  cl.enqueue_stir(out, alias);
  expect_stir(out, alias, 7, unsound(reason));
  cl.stir(data, out);
  check(clEnqueueWriteBuffer(cl.queue, alias.memory, CL_TRUE, 0, alias.size(),
                             alias.assign(fresh_words(kBlock)), 0, nullptr, nullptr));
  stir_and_verify(cl, data, out);
}

void unknown_constructor(Session& cl) { write_through_alias(cl, "clCreateAliasTEST", "clCreateAliasTEST"); }

// Not even its name says that it makes something.
void unheard_of_constructor(Session& cl) { write_through_alias(cl, "clDeriveAliasTEST", "does not hold"); }

void unknown_command(Session& cl) {
  const auto store = cl.extension<cl_int (*)(cl_command_queue, cl_mem, cl_uint)>("clEnqueueStoreTEST");
  const View data = cl.buffer();
  cl.stir(data, data);
  check(store(cl.queue, data.memory, data.model[0] = 5));
  stir_and_verify(cl, data, data);
}

const Topic kVendorCases("vendor", {{"nvidias_buffer", nvidias_buffer},
                                    {"intels_image_over_buffer", intels_image_over_buffer},
                                    {"host_pointer_is_a_descriptor", host_pointer_is_a_descriptor},
                                    {"past_the_stated_limit", past_the_stated_limit},
                                    {"launch_behind_semaphore", launch_behind_semaphore},
                                    {"device_address_as_argument", device_address_as_argument},
                                    {"device_address_in_memory", device_address_in_memory},
                                    {"variable_written_by_host", variable_written_by_host},
                                    {"variable_reached_by_pointer", variable_reached_by_pointer},
                                    {"usm_of_other_devices", usm_of_another_device}});

const Topic kUnknownCases("unknown", {{"setter", unknown_setter},
                                      {"settings", unknown_settings},
                                      {"constructor", unknown_constructor},
                                      {"constructor_by_any_name", unheard_of_constructor},
                                      {"command", unknown_command}});

}  // namespace
