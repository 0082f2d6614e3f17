#include "common/opencl/extensions.hpp"
#include "icd_layer/chain/chain.hpp"
#include "icd_layer/changes/kernel_change.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/references.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/host_calls/outcomes.hpp"
#include "icd_layer/launches/run_launch.hpp"

// Kernels, their arguments and their launches.
namespace clc::layer {
namespace {

using format::LaunchCall;
using format::ObjectKind;

Kernel* add_kernel(const Api& api, cl_kernel handle, uint64_t began_ns) {
  Kernel* const kernel = Kernel::adopt(api, handle);
  if (kernel != nullptr) record_creation(*kernel, ObjectKind::kKernel, began_ns);
  return kernel;
}

// Returns the handle for the application.
cl_kernel add_new_kernel(const Api& api, cl_kernel handle, uint64_t began_ns) {
  std::shared_ptr<KernelChange> change = KernelChange::apply(api, handle);
  if (Kernel* const kernel = add_kernel(api, handle, began_ns)) kernel->change = std::move(change);
  return handle;
}

// A substitute's program would lead the application to the changed source and its binary.
constexpr auto kGetKernelInfo = [](auto& next, cl_kernel handle, cl_kernel_info name, auto...) {
  const KernelChange* const change = name == CL_KERNEL_PROGRAM ? KernelChange::of(handle) : nullptr;
  return change != nullptr && change->original() != nullptr ? next.with_changed(change->original()) : next();
};

constexpr auto kCreateKernelsInProgram = [](auto& next, cl_program program, cl_uint room, cl_kernel* kernels,
                                            cl_uint* count) {
  const uint64_t began_ns = recorder().now();
  cl_uint own_count = 0;
  if (count == nullptr && kernels != nullptr) count = &own_count;
  if (next.with(program, room, kernels, count) != CL_SUCCESS || kernels == nullptr) return next.status();
  for (cl_uint i = 0; i < std::min(room, *count); ++i)
    kernels[i] = add_new_kernel(next.api, kernels[i], began_ns);
  return next.status();
};

constexpr auto kCloneKernel = [](auto& next, cl_kernel source, cl_int*) {
  const uint64_t began_ns = recorder().now();
  cl_kernel handle = next();
  Kernel* const clone = add_kernel(next.api, handle, began_ns);
  if (const Kernel* const original = handles<Kernel>().find(source);
      clone != nullptr && original != nullptr) {
    clone->state = original->state;
    clone->change = original->change;
  }
  return handle;
};

// Repeats on our state a call that the driver has accepted.
template <auto Setter>
constexpr auto kMirror = [](auto& next, cl_kernel handle, auto... rest) {
  if (next() != CL_SUCCESS) return next.status();
  if (Kernel* const kernel = Kernel::find_or_adopt(next.api, handle)) (kernel->state.*Setter)(rest...);
  return next.status();
};

template <auto Setter>
constexpr auto kSetArgument = [](auto& next, cl_kernel handle, cl_uint index, auto... given) {
  return next.tell(kMirror<Setter>(next, handle, index, given...), [&] {
    if constexpr (sizeof...(given) == 2) return outcome_of_argument(next.status(), handle, index, given...);
    return outcome_of_argument(next.status(), handle, index, sizeof(void*), &index);
  });
};

constexpr auto kAsLaunch = [](WatchedCommand&) {};

// `submit` is the driver's call, less its wait list and event.
template <typename Next, typename Submit>
[[gnu::always_inline]] inline cl_int launch_kernel(Next& next, const std::optional<Range>& range,
                                                   LaunchCall call, WaitList wait_list,
                                                   const Submit& submit) {
  if (!range) return next();
  Queue* const queue = Queue::to_record(next.api, next.template argument<cl_command_queue>());
  const Kernel* const kernel = Kernel::find_or_adopt(next.api, next.template argument<cl_kernel>());
  if (queue == nullptr || kernel == nullptr) return submit(wait_list, next.template argument<cl_event*>());
  return run_launch({*queue, kernel->state, *range, call, wait_list, next.template argument<cl_event*>(),
                     std::cref(submit)});
}

constexpr auto kEnqueueNDRange = [](auto& next, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const size_t* offset, const size_t* global, const size_t* local,
                                    cl_uint count, const cl_event* events, cl_event*) {
  const auto enqueue = [&](const size_t* items, const size_t* group) {
    return launch_kernel(next, Range::of(dimensions, offset, items, group), LaunchCall::NDRange,
                         {count, events}, [&](WaitList waits, cl_event* event) {
                           return next.with(queue, kernel, dimensions, offset, items, group, waits.count,
                                            waits.events, event);
                         });
  };
  KernelChange* const change = KernelChange::of(kernel);
  const cl_int status = watching(next, queue, kAsLaunch, [&] {
    return change != nullptr ? change->launch(kernel, queue, dimensions, global, local, enqueue)
                             : enqueue(global, local);
  });
  return next.tell(status, [&] {
    return outcome_of_launch(status, {queue, kernel, dimensions, global, local});
  });
};

constexpr auto kEnqueueTask = [](auto& next, cl_command_queue queue, cl_kernel kernel, cl_uint count,
                                 const cl_event* events, cl_event*) {
  if (KernelChange* const change = KernelChange::of(kernel))
    change->note_fixed_launch("it is launched as a task");
  const cl_int status = watching(next, queue, kAsLaunch, [&] {
    return launch_kernel(next, Range{.local = {1, 0, 0}}, LaunchCall::Task, {count, events},
                         [&](WaitList waits, cl_event* event) {
                           return next.with(queue, kernel, waits.count, waits.events, event);
                         });
  });
  return next.tell(status, [&] {
    const size_t one = 1;
    return outcome_of_launch(status, {queue, kernel, 1, &one, &one});
  });
};

constexpr auto kEnqueueNativeKernel = [](auto& next, cl_command_queue handle, auto...) {
  Queue* const queue = Queue::to_record(next.api, handle);
  if (queue == nullptr) return next();
  chain().end();
  Command command(*queue, Command::Writes::kAsHostCode);
  const KernelState function{.name = "(native kernel)"};
  const Launch launch{.queue = *queue,
                      .kernel = function,
                      .call = LaunchCall::Native,
                      .event = next.template argument<cl_event*>(),
                      .submit = [&next](WaitList, cl_event* event) { return next.with_changed(event); }};
  return submit_launch(
      command, launch,
      record_without_snapshot(launch, "it is a native kernel: a function of the application itself"));
};

}  // namespace

void hook_kernels() {
  hook<&Api::clCreateKernel>([](auto& next, auto...) {
    const uint64_t began_ns = recorder().now();
    return add_new_kernel(next.api, next(), began_ns);
  });
  if (has_changes) hook<&Api::clGetKernelInfo>(kGetKernelInfo);
  hook<&Api::clCreateKernelsInProgram>(kCreateKernelsInProgram);
  hook<&Api::clCloneKernel>(kCloneKernel);
  hook_references<Kernel, ObjectKind::kKernel, &Api::clRetainKernel, &Api::clReleaseKernel>(kNothingMore);

  hook<&Api::clSetKernelArg>(kSetArgument<&KernelState::set_argument>);
  hook<&Api::clSetKernelArgSVMPointer>(kSetArgument<&KernelState::set_pointer>);
  hook_extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL",
                                                   kSetArgument<&KernelState::set_pointer>);
  hook_extension<SetDevicePointer>("clSetKernelArgDevicePointerEXT", kSetArgument<&KernelState::set_address>);
  hook<&Api::clSetKernelExecInfo>(kMirror<&KernelState::set_execution_info>);

  hook<&Api::clEnqueueNDRangeKernel>(kEnqueueNDRange);
  hook<&Api::clEnqueueTask>(kEnqueueTask);
  hook<&Api::clEnqueueNativeKernel>(with_watch(kEnqueueNativeKernel, kAsUnknownOrder));
}

}  // namespace clc::layer
