#include "icd_layer/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/memory.hpp"
#include "icd_layer/queue.hpp"

// Allocating and freeing SVM and Intel USM.
namespace clc::layer {
namespace {

using format::MemoryKind;

bool has_atomics(const Memory& memory) { return (memory.record.flags & CL_MEM_SVM_ATOMICS) != 0; }

template <typename Next>
void* allocate(Next& next, MemoryKind kind, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  const uint64_t began_ns = recorder().now();
  void* const pointer = next();
  if (pointer == nullptr) return nullptr;
  auto memory = std::make_shared<Memory>();
  memory->context = next.template argument<cl_context>();
  memory->host_address = reinterpret_cast<uintptr_t>(pointer);
  memory->record = {
      .kind = kind, .size = size, .flags = flags, .address = memory->host_address, .alignment = alignment};
  if (has_atomics(*memory)) {
    ++hazards().lasting;
    memory->limit = {{},
                     format::Effect::Skipped,
                     "it reaches memory with SVM atomics, so it may wait for a host that replay lacks"};
  }
  record_memory(*memory, began_ns);
  pointers().add(std::move(memory));
  return pointer;
}

// The lease is null for a pointer that we do not know.
std::shared_ptr<Lease> forget_allocation(const void* pointer) {
  std::shared_ptr<Lease> lease = pointers().remove(pointer);
  if (!lease) return nullptr;
  lease->memory->is_released = true;
  record_release(*lease->memory, format::ObjectKind::kMemory);
  if (has_atomics(*lease->memory)) --hazards().lasting;
  return lease;
}

// A snapshot also reads allocations that its kernel merely could reach, which the application may free.
constexpr auto kFree = [](auto& next, cl_context context, void* pointer) {
  using Result = decltype(next());
  const std::shared_ptr<Memory> memory = pointers().containing(reinterpret_cast<uintptr_t>(pointer));
  if (!memory || memory->context != context) return next();
  const std::shared_ptr<Lease> lease = forget_allocation(pointer);
  if (lease.use_count() > 1) Queue::harvest_all();
  if (lease.use_count() <= 1) return next();
  next.api.clRetainContext(context);
  lease->postponed_free = [free = next.function, &api = next.api, context, pointer] {
    free(context, pointer);
    api.clReleaseContext(context);
  };
  return static_cast<Result>(CL_SUCCESS);
};

constexpr auto kEnqueueSvmFree = [](auto& next, cl_command_queue handle, cl_uint count, void** freed,
                                    auto function, auto...) {
  Queue* const queue = Queue::to_record(next.api, handle);
  if (queue == nullptr) return next();
  const Gate::Pass pass(queue->calls);
  // Looked up first: once the driver has the command, an address may be given out again.
  std::vector<std::shared_ptr<Memory>> doomed;
  for (cl_uint i = 0; freed != nullptr && function == nullptr && i < count; ++i) {
    doomed.push_back(pointers().containing(reinterpret_cast<uintptr_t>(freed[i])));
  }
  EventSlot slot(next.template argument<cl_event*>());
  if (next.with_event(slot.get()) != CL_SUCCESS) return next.status();
  // The application's own function frees through clSVMFree, if at all.
  if (function != nullptr) ++hazards().host_code;
  queue->watch(slot.take(next.api), [function](const Event&, cl_int) {
    if (function != nullptr) --hazards().host_code;
  });
  for (const auto& memory : doomed) {
    if (memory && pointers().lease(*memory)) forget_allocation(memory->pointer());
  }
  return next.status();
};

template <MemoryKind Kind>
constexpr auto kAllocateForDevice = [](auto& next, cl_context, cl_device_id, auto, size_t size,
                                       cl_uint alignment,
                                       cl_int*) { return allocate(next, Kind, 0, size, alignment); };

}  // namespace

void hook_pointers() {
  hook<&Api::clSVMAlloc>([](auto& next, cl_context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return allocate(next, MemoryKind::Svm, flags, size, alignment);
  });
  hook<&Api::clSVMFree>(kFree);
  hook<&Api::clEnqueueSVMFree>(kEnqueueSvmFree);

  hook_extension<clHostMemAllocINTEL_fn>(
      "clHostMemAllocINTEL", [](auto& next, cl_context, auto, size_t size, cl_uint alignment, cl_int*) {
        return allocate(next, MemoryKind::UsmHost, 0, size, alignment);
      });
  hook_extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL",
                                           kAllocateForDevice<MemoryKind::UsmDevice>);
  hook_extension<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL",
                                           kAllocateForDevice<MemoryKind::UsmShared>);
  hook_extension<clMemFreeINTEL_fn>("clMemFreeINTEL", kFree);
  hook_extension<clMemFreeINTEL_fn>("clMemBlockingFreeINTEL", kFree);
}

}  // namespace clc::layer
