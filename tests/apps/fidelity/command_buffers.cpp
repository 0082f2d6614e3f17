// cl_khr_command_buffer, before and after version 0.9.5 gave every command a `properties` parameter.
#include <CL/cl_ext.h>

#include "tests/apps/fidelity/cases.hpp"

namespace {

// The extension is provisional, so its functions are called by the types of their arguments, whichever
// version the headers describe.
template <class... Arguments>
void call_extension(Session& cl, const char* name, Arguments... arguments) {
  check(cl.extension<cl_int (*)(Arguments...)>(name)(arguments...));
}

// Each command waits for the one before.
class CommandBuffer {
 public:
  explicit CommandBuffer(Session& cl, cl_properties flags = 0)
      : cl_(cl),
        properties_everywhere_(extension_version(cl, "cl_khr_command_buffer") >= CL_MAKE_VERSION(0, 9, 5)) {
    const cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    handle = cl.extension<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR")(
        1, &cl.queue, flags ? properties : nullptr, Checked());
  }

  void launch(cl_kernel kernel, size_t global, cl_mutable_command_khr* command = nullptr) {
    const size_t local = 1;
    record("clCommandNDRangeKernelKHR", command, nullptr, kernel, cl_uint(1), nullptr, &global, &local);
  }

  // Returns the command's own kernel.
  cl_kernel stir(const View& in, const View& out, cl_uint step, cl_mutable_command_khr* command = nullptr) {
    cl_kernel kernel = kernel_of(cl_.stir_program(), "stir");
    set_stir_arguments(kernel, in, out, step);
    launch(kernel, 1, command);
    return kernel;
  }

  void fill(const View& view, cl_uint word) {
    transfer("clCommandFillBufferKHR", view.memory, &word, sizeof word, size_t(0), view.size());
  }
  void copy(const View& from, const View& to) {
    transfer("clCommandCopyBufferKHR", from.memory, to.memory, size_t(0), size_t(0), from.size());
  }
  void finalize() { call_extension(cl_, "clFinalizeCommandBufferKHR", handle); }
  void release() { call_extension(cl_, "clReleaseCommandBufferKHR", handle); }

  cl_event enqueue(cl_event after = nullptr) {
    cl_event done = nullptr;
    call_extension(cl_, "clEnqueueCommandBufferKHR", cl_uint(0), nullptr, handle, cl_uint(after != nullptr),
                   after ? &after : nullptr, &done);
    return done;
  }

  void run() {
    cl_event done = enqueue();
    check(clWaitForEvents(1, &done));
    check(clFinish(cl_.queue));
    observe("command type", info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
  }

  cl_command_buffer_khr handle;

 private:
  template <class... Arguments>
  void record(const char* name, cl_mutable_command_khr* command, Arguments... arguments) {
    const cl_sync_point_khr previous = latest_;
    call_extension(cl_, name, handle, nullptr, arguments..., cl_uint(started_),
                   started_ ? &previous : nullptr, &latest_, command);
    started_ = true;
  }

  template <class... Arguments>
  void transfer(const char* name, Arguments... arguments) {
    if (properties_everywhere_) return record(name, nullptr, nullptr, arguments...);
    record(name, nullptr, arguments...);
  }

  Session& cl_;
  bool properties_everywhere_;
  bool started_ = false;
  cl_sync_point_khr latest_ = 0;
};

// Arguments count as they stood when the command was recorded.
template <bool set_again>
void one_kernel_run_twice(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  CommandBuffer commands(cl);
  cl_kernel kernel = commands.stir(in, out, 1);
  commands.finalize();
  if (set_again) set_stir_arguments(kernel, out, in, 99);
  for (int round = 0; round < 2; ++round) {
    commands.run();
    expect_stir(in, out, 1);
  }
  commands.release();
  cl.verify(out);
}

void kernels_and_transfers(Session& cl) {
  const View a = cl.buffer();
  const View b = cl.buffer();
  CommandBuffer commands(cl);
  commands.stir(a, b, 1);
  commands.fill(a, 5);
  commands.stir(b, a, 2);
  commands.copy(a, b);
  commands.stir(a, b, 3);
  commands.finalize();
  for (int round = 0; round < 2; ++round) {
    commands.run();
    expect_stir(a, b, 1);
    a.assign(Words(kBlock, 5));
    expect_stir(b, a, 2);
    b.assign(*a.allocation);
    expect_stir(a, b, 3);
  }
  cl.verify(b);
}

void only_transfers_between_launches(Session& cl) {
  const View data = cl.buffer();
  CommandBuffer commands(cl);
  commands.fill(data, 5);
  commands.finalize();
  cl.stir(data, data);
  commands.run();
  data.assign(Words(kBlock, 5));
  cl.stir(data, data);
  cl.verify(data);
}

void commands_behind_gate(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  CommandBuffer commands(cl);
  commands.stir(in, out, 1);
  commands.stir(in, out, 2);
  commands.finalize();

  cl_event gate = cl.user_event();
  commands.enqueue(gate);
  expect_stir(in, out, 1);
  expect_stir(in, out, 2);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  cl.verify(out);
}

// As of version 0.9.2 of cl_khr_command_buffer_mutable_dispatch.
struct DispatchUpdate {
  cl_mutable_command_khr command;
  cl_uint arguments, svm_arguments, exec_infos, dimensions;
  const cl_mutable_dispatch_arg_khr* argument_list;
  const void *svm_list, *exec_info_list, *offset, *global, *local;
};

void need_mutable(Session& cl, cl_mutable_dispatch_fields_khr field) {
  need(extension_version(cl, "cl_khr_command_buffer_mutable_dispatch") >= CL_MAKE_VERSION(0, 9, 2),
       "mutable dispatch 0.9.2");
  need(info<cl_bitfield>(clGetDeviceInfo, cl.device, CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR) & field,
       "this kind of update");
}

void apply_update(Session& cl, const CommandBuffer& commands, const DispatchUpdate& update) {
  const cl_uint dispatch_config = 0;
  const void* config = &update;
  call_extension(cl, "clUpdateMutableCommandsKHR", commands.handle, cl_uint(1), &dispatch_config, &config);
}

void global_size_updated(Session& cl) {
  need_mutable(cl, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR);
  cl_kernel kernel =
      cl.kernel("kernel void count(global uint* data) { data[get_global_id(0)] += 1; }", "count");
  const View data = cl.buffer();
  set_arguments(kernel, data);
  CommandBuffer commands(cl, CL_COMMAND_BUFFER_MUTABLE_KHR);
  size_t global = 3;
  DispatchUpdate update{.dimensions = 1, .global = &global};
  commands.launch(kernel, global, &update.command);
  commands.finalize();
  for (int round = 0; round < 2; ++round) {
    commands.run();
    for (cl_uint& word : data.model.first(global)) ++word;
    expect({{0, data.bytes()}});
    global += 5;
    apply_update(cl, commands, update);
  }
  cl.verify(data);
}

void arguments_updated(Session& cl) {
  need_mutable(cl, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR);
  const View in = cl.buffer();
  const View first = cl.buffer();
  const View second = cl.buffer();
  CommandBuffer commands(cl, CL_COMMAND_BUFFER_MUTABLE_KHR);
  DispatchUpdate update{};
  commands.stir(in, first, 1, &update.command);
  commands.finalize();
  commands.run();
  expect_stir(in, first, 1);

  const cl_uint step = 2;
  const cl_mutable_dispatch_arg_khr changes[] = {{1, sizeof(cl_mem), &second.memory},
                                                 {3, sizeof step, &step}};
  update.arguments = 2;
  update.argument_list = changes;
  apply_update(cl, commands, update);
  commands.run();
  expect_stir(in, second, step);
  cl.verify(first);
  cl.verify(second);
}

const Topic kCommandBufferCases("command_buffer", {{"run_twice", one_kernel_run_twice<false>},
                                                   {"arguments_set_again", one_kernel_run_twice<true>},
                                                   {"kernels_and_transfers", kernels_and_transfers},
                                                   {"only_transfers", only_transfers_between_launches},
                                                   {"behind_gate", commands_behind_gate},
                                                   {"global_size_updated", global_size_updated},
                                                   {"arguments_updated", arguments_updated}});

}  // namespace
