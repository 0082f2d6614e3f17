// Scenes in which a chain could cost more than its application, or lose a check.
//
//   chain_costs SCENE [COUNT [LAUNCHES]]
#include <CL/cl_ext.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

#include "tests/apps/support/session.hpp"

namespace {

constexpr size_t kItems = 64;
constexpr size_t kBytes = kItems * sizeof(cl_uint);
constexpr const char* kSource = R"(
kernel void derive(global const uint* in, global uint* out) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
kernel void paint(global const uint* in, write_only image1d_t out) {
  write_imageui(out, (int)get_global_id(0), in[get_global_id(0)] + 1);
}
kernel void paint_buffer(global const uint* in, write_only image1d_buffer_t out) {
  write_imageui(out, (int)get_global_id(0), in[get_global_id(0)] + 1);
}
kernel void follow(global const ulong* table, uint at) { ((global uint*)table[at])[get_global_id(0)] += 1; }
kernel void dawdle(global uint* state) {
  for (int i = 0; i < 5000000; ++i) *(volatile global uint*)state += i;
}
)";

struct Work : Session {
  size_t count = 0;
  size_t launches = 0;
  cl_program kernels = build(program(kSource));
  cl_kernel derive = kernel_of(kernels, "derive");
  cl_kernel dawdle = kernel_of(kernels, "dawdle");
  View input = buffer(kItems);
  View scratch = buffer(1);
  cl_command_queue other_queue = new_queue();

  void write(cl_mem output, cl_kernel kernel = nullptr, const std::vector<cl_event>& after = {}) const {
    if (kernel == nullptr) kernel = derive;
    set_arguments(kernel, input, output);
    launch(kernel, {kItems}, {.after = after});
  }

  // For some milliseconds, and not before `after`.
  void occupy_device(const std::vector<cl_event>& after = {}) const {
    set_arguments(dawdle, scratch);
    launch(dawdle, {1}, {.queue = other_queue, .after = after});
    check(clFlush(other_queue));
  }

  void* svm(const void* bytes, size_t size = kBytes) const {
    void* pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
    check(clEnqueueSVMMemcpy(queue, CL_TRUE, pointer, bytes, size, 0, nullptr, nullptr));
    return pointer;
  }

  cl_mem image(cl_mem beneath) const {
    const cl_image_format pixel{CL_R, CL_UNSIGNED_INT32};
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D, kItems};
    if (beneath != nullptr) shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    shape.buffer = beneath;
    return clCreateImage(context, CL_MEM_WRITE_ONLY, &pixel, &shape, nullptr, Checked());
  }

  void round_trip(size_t step) const {
    const View output = buffer(kItems);
    check(clEnqueueWriteBuffer(queue, input.memory, CL_TRUE, 0, kBytes, input.assign(Words(kItems, step)), 0,
                               nullptr, nullptr));
    write(output.memory);
    output.assign(Words(kItems, step + 1));
    verify(output);
    check(clReleaseMemObject(output.memory));
  }
};

// Seven results, and an eighth with USM, that nothing reads before they are released. The device is busy
// then, and with a COUNT, a user event holds it.
void release_each_kind(Work& work) {
  std::vector<std::function<void()>> frees;
  const auto write_through = [&](void* pointer, auto set_pointer) {
    set_argument(work.derive, 0, work.input);
    check(set_pointer(work.derive, 1, pointer));
    work.launch(work.derive, {kItems});
    return pointer;
  };
  void* svm = write_through(work.svm(work.input.model.data()), clSetKernelArgSVMPointer);
  void* queued = write_through(work.svm(work.input.model.data()), clSetKernelArgSVMPointer);
  frees.emplace_back([&] { clSVMFree(work.context, svm); });
  frees.emplace_back(
      [&] { check(clEnqueueSVMFree(work.queue, 1, &queued, nullptr, nullptr, 0, nullptr, nullptr)); });
  if (work.has_extension("cl_intel_unified_shared_memory")) {
    const auto allocate = work.extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL");
    void* usm =
        write_through(allocate(work.context, work.device, nullptr, kBytes, 0, Checked()),
                      work.extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL"));
    frees.emplace_back(
        [&, usm] { check(work.extension<clMemFreeINTEL_fn>("clMemFreeINTEL")(work.context, usm)); });
  }

  // These two outlive their buffers, which the chain has used before.
  const View whole = work.buffer(2 * kBlock);
  const View beneath = work.buffer(kItems);
  cl_mem part = whole.part(kBlock, kItems).memory;
  cl_mem over = work.image(beneath.memory);
  for (const View& view : {whole, beneath}) {
    check(clEnqueueCopyBuffer(work.queue, work.input.memory, view.memory, 0, 0, kBytes, 0, nullptr, nullptr));
    check(clFinish(work.queue));
    check(clReleaseMemObject(view.memory));
  }

  std::vector<cl_event> held;
  if (work.count > 0) held.push_back(work.user_event());
  work.occupy_device(held);
  for (const auto& free : frees) free();
  const std::vector<std::pair<cl_mem, const char*>> outputs{
      {work.buffer(kItems).memory, "derive"},
      {work.buffer(kItems, CL_MEM_HOST_NO_ACCESS).memory, "derive"},
      {part, "derive"},
      {work.image(nullptr), "paint"},
      {over, "paint_buffer"}};
  for (const auto& [output, name] : outputs) {
    work.write(output, kernel_of(work.kernels, name), held);
    check(clReleaseMemObject(output));
  }
  for (cl_event event : held) check(clSetUserEventStatus(event, CL_COMPLETE));
}

// Makes no call until a buffer's destructor callback has come. With a COUNT, another queue is held meanwhile.
void await_destructor(Work& work) {
  std::vector<cl_event> held;
  if (work.count > 0) held.push_back(work.user_event());
  work.occupy_device(held);
  static std::atomic<bool> is_gone = false;
  cl_mem output = work.buffer(kItems).memory;
  check(clSetMemObjectDestructorCallback(
      output, [](cl_mem, void*) { is_gone = true; }, nullptr));
  work.write(output);
  check(clFinish(work.queue));
  check(clReleaseMemObject(output));
  while (!is_gone) std::this_thread::yield();
  for (cl_event event : held) check(clSetUserEventStatus(event, CL_COMPLETE));
}

// COUNT buffers come and go while another queue is held.
void release_while_held(Work& work) {
  cl_event held = work.user_event();
  work.occupy_device({held});
  for (size_t step = 0; step < work.count; ++step) {
    cl_mem memory = work.buffer(kItems).memory;
    check(clEnqueueFillBuffer(work.queue, memory, &step, sizeof step, 0, kBytes, 0, nullptr, nullptr));
    check(clReleaseMemObject(memory));
  }
  check(clSetUserEventStatus(held, CL_COMPLETE));
}

// Each launch may reach COUNT allocations through a table. If the list `grows`, each adds one.
void follow_pointers(Work& work, bool grows) {
  std::vector<void*> pointers;
  const auto add = [&] { pointers.push_back(work.svm(Words(kItems, 1000 * pointers.size()).data())); };
  while (pointers.size() < work.count) add();
  cl_kernel follow = kernel_of(work.kernels, "follow");
  check(clSetKernelArgSVMPointer(follow, 0, work.svm(pointers.data(), work.count * sizeof(void*))));
  for (size_t step = 0; step < work.launches; ++step) {
    if (grows) add();
    check(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size() * sizeof(void*),
                              pointers.data()));
    set_argument(follow, 1, static_cast<cl_uint>(step % work.count));
    work.launch(follow, {kItems});
  }
  cl_uint first = 0;
  check(clEnqueueSVMMemcpy(work.queue, CL_TRUE, &first, pointers[0], sizeof first, 0, nullptr, nullptr));
  require(first == (work.launches + work.count - 1) / work.count);
}

// COUNT times, a launch takes 8 MiB of its own, which are then freed. With LAUNCHES they are SVM, and point
// to the result.
void temporaries(Work& work) {
  constexpr size_t kLarge = 8 << 20;
  cl_kernel follow = kernel_of(work.kernels, "follow");
  Words ones(kLarge / sizeof(cl_uint), 1);
  for (size_t step = 0; step < work.count; ++step) {
    cl_uint first = 0;
    if (work.launches == 0) {
      cl_mem large = clCreateBuffer(work.context, CL_MEM_COPY_HOST_PTR, kLarge, ones.data(), Checked());
      set_arguments(work.derive, large, large);
      work.launch(work.derive, {kItems});
      check(clEnqueueReadBuffer(work.queue, large, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr));
      check(clReleaseMemObject(large));
    } else {
      void* result = work.svm(ones.data());
      void* large = work.svm(ones.data(), kLarge);
      check(clEnqueueSVMMemcpy(work.queue, CL_TRUE, large, &result, sizeof result, 0, nullptr, nullptr));
      check(clSetKernelArgSVMPointer(follow, 0, large));
      set_argument(follow, 1, cl_uint{0});
      check(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof result, &result));
      work.launch(follow, {kItems});
      check(clEnqueueSVMMemcpy(work.queue, CL_TRUE, &first, result, sizeof first, 0, nullptr, nullptr));
      clSVMFree(work.context, large);
    }
    require(first == 2);
  }
}

// COUNT launches, each with a write, a read, and an output of its own that is then released.
void round_trips(Work& work) {
  for (size_t step = 0; step < work.count; ++step) work.round_trip(step);
}

// After those, a write and a launch are under way when the process dies. With LAUNCHES, both are held back.
void die(Work& work) {
  round_trips(work);
  std::vector<cl_event> held;
  if (work.launches > 0) held.push_back(work.user_event());
  check(clEnqueueWriteBuffer(work.queue, work.input.memory, CL_FALSE, 0, kBytes, work.input.model.data(),
                             held.size(), held.empty() ? nullptr : held.data(), nullptr));
  work.write(work.buffer(kItems).memory);
  std::raise(SIGKILL);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void(Work&)>> scenes{
      {"release_each_kind", release_each_kind},
      {"await_destructor", await_destructor},
      {"release_while_held", release_while_held},
      {"pointers", [](Work& work) { follow_pointers(work, false); }},
      {"growing_pointers", [](Work& work) { follow_pointers(work, true); }},
      {"round_trips", round_trips},
      {"temporaries", temporaries},
      {"die", die}};
  require(argc > 1 && scenes.contains(argv[1]));
  Work work;
  work.count = argc > 2 ? std::stoul(argv[2]) : 0;
  work.launches = argc > 3 ? std::stoul(argv[3]) : 0;
  scenes.at(argv[1])(work);
  check(clFinish(work.queue));
  check(clFinish(work.other_queue));
}
