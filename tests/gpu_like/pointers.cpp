// SVM and USM start as garbage, and one device's USM cannot be copied through another's queue.
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

struct Allocation {
  size_t size = 0;
  cl_device_id owner = nullptr;
};

struct Allocations {
  void* add(void* pointer, Allocation allocation) {
    if (pointer == nullptr) return nullptr;
    fill_with_garbage(pointer, allocation.size);
    const std::lock_guard lock(mutex);
    all[reinterpret_cast<uintptr_t>(pointer)] = allocation;
    return pointer;
  }

  void remove(void* pointer) {
    const std::lock_guard lock(mutex);
    all.erase(reinterpret_cast<uintptr_t>(pointer));
  }

  std::optional<Allocation> holding(const void* pointer) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const std::lock_guard lock(mutex);
    auto found = all.upper_bound(address);
    if (found == all.begin() || address - (--found)->first >= found->second.size) return std::nullopt;
    return found->second;
  }

  std::mutex mutex;
  std::map<uintptr_t, Allocation> all;
};

void note_copy(cl_command_queue queue, const void* to, const void* from, size_t size) {
  const auto source = the<Allocations>().holding(from);
  const auto target = the<Allocations>().holding(to);
  if (source && !target) to_host += size;
  if (target && !source) to_device += size;
  // As Intel's GPU driver does.
  if (source && source->owner != nullptr &&
      source->owner != ask<cl_device_id>(real.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)) {
    std::fputs("gpu_like: a copy of another device's USM\n", stderr);
    std::abort();
  }
}

void add_usm() {
  auto& extensions = the<Extensions>();
  extensions.add("clDeviceMemAllocINTEL",
                 [](cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                    size_t size, cl_uint alignment, cl_int* status) {
                   const auto allocate = real_extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL");
                   return the<Allocations>().add(
                       allocate(context, device, properties, size, alignment, status), {size, device});
                 });
  extensions.add("clSharedMemAllocINTEL", [](cl_context context, cl_device_id device,
                                             const cl_mem_properties_intel* properties, size_t size,
                                             cl_uint alignment, cl_int* status) {
    const auto allocate = real_extension<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL");
    return the<Allocations>().add(allocate(context, device, properties, size, alignment, status), {size});
  });
  extensions.add("clMemFreeINTEL", [](cl_context context, void* pointer) {
    the<Allocations>().remove(pointer);
    return real_extension<clMemFreeINTEL_fn>("clMemFreeINTEL")(context, pointer);
  });
  extensions.add("clMemBlockingFreeINTEL", [](cl_context context, void* pointer) {
    flush_all();
    the<Allocations>().remove(pointer);
    return real_extension<clMemFreeINTEL_fn>("clMemBlockingFreeINTEL")(context, pointer);
  });
  extensions.add("clEnqueueMemcpyINTEL",
                 [](cl_command_queue queue, cl_bool blocks, void* to, const void* from, size_t size,
                    cl_uint count, const cl_event* waits, cl_event* event) {
                   note_copy(queue, to, from, size);
                   const Submission submission(queue, blocks != CL_FALSE);
                   return real_extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL")(
                       queue, blocks, to, from, size, count, waits, event);
                 });
}

}  // namespace

bool is_svm_or_usm(const void* pointer) { return the<Allocations>().holding(pointer).has_value(); }

void add_pointers() {
  table->clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return the<Allocations>().add(real.clSVMAlloc(context, flags, size, alignment), {size});
  };
  table->clSVMFree = [](cl_context context, void* pointer) {
    the<Allocations>().remove(pointer);
    real.clSVMFree(context, pointer);
  };
  table->clEnqueueSVMMemcpy = [](cl_command_queue queue, cl_bool blocks, void* to, const void* from,
                                 size_t size, auto... rest) {
    note_copy(queue, to, from, size);
    return real.clEnqueueSVMMemcpy(queue, blocks, to, from, size, rest...);
  };
  if (real_extension<void*>("clDeviceMemAllocINTEL") != nullptr) add_usm();
}

}  // namespace gpu_like
