#include "common/opencl/extensions.hpp"
#include "icd_layer/chain/chain.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/new_memory.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/objects/command.hpp"
#include "icd_layer/objects/memory.hpp"

// Allocating and freeing SVM and Intel USM.
namespace clc::layer {
namespace {

using format::MemoryKind;

template <typename Next>
void* allocate(Next& next, MemoryKind kind, cl_svm_mem_flags flags, size_t size, cl_uint alignment,
               cl_device_id device = nullptr) {
  const uint64_t began_ns = recorder().now();
  void* const pointer = next();
  if (pointer == nullptr) return nullptr;
  auto memory = std::make_shared<Memory>();
  memory->context = next.template argument<cl_context>();
  memory->owner = device;
  memory->host_address = reinterpret_cast<uintptr_t>(pointer);
  memory->record = {
      .kind = kind, .size = size, .flags = flags, .address = memory->host_address, .alignment = alignment};
  if ((flags & CL_MEM_SVM_ATOMICS) != 0) {
    memory->atomics = Hazard::lasting();
    memory->limit = {{},
                     format::Effect::Skipped,
                     "it accesses memory with SVM atomics, so it may wait for a host that replay lacks"};
  }
  record_memory(*memory, began_ns);
  meet_new_memory(next.api, *memory, device);
  pointers().add(std::move(memory));
  return pointer;
}

// Null for a pointer that is not an allocation of this context.
std::shared_ptr<Lease> lease_at(cl_context context, const void* pointer) {
  const std::shared_ptr<Memory> memory = pointers().containing(reinterpret_cast<uintptr_t>(pointer));
  const bool can_be_freed = memory && memory->handle == nullptr && memory->record.variable.empty();
  return can_be_freed && memory->context == context && memory->pointer() == pointer
             ? pointers().lease(*memory)
             : nullptr;
}

void forget_allocation(Memory& memory) {
  pointers().remove(memory);
  memory.is_released = true;
  record_release(memory, format::ObjectKind::kMemory);
}

// A snapshot also reads allocations that its kernel merely could reach, which the application may free.
template <typename Free>
void free_after_readers(const Api& api, Free free, Lease& lease) {
  api.clRetainContext(lease.memory->context);
  lease.postponed_free = [&api, free, context = lease.memory->context, pointer = lease.memory->pointer()] {
    free(context, pointer);
    api.clReleaseContext(context);
  };
}

constexpr auto kFree = [](auto& next, cl_context context, void* pointer) {
  const std::shared_ptr<Lease> lease = lease_at(context, pointer);
  if (!lease) return next();
  if (is_watching_calls) call_log().note_free(next.name, *lease->memory);
  chain().store_before_release(*lease->memory);
  forget_allocation(*lease->memory);
  lease->memory->atomics = Hazard();
  if (lease.use_count() > 1) Queue::harvest_all();
  if (lease.use_count() == 1) return next();
  free_after_readers(next.api, next.function, *lease);
  return static_cast<decltype(next())>(CL_SUCCESS);
};

// Applications rely on it to wait for the kernels that use the memory.
constexpr auto kBlockingFree = [](auto& next, cl_context context, void* pointer) {
  if (const std::shared_ptr<Lease> lease = lease_at(context, pointer)) {
    chain().store_before_release(*lease->memory, true);
    lease->wait_for_readers();
    if (is_watching_calls) call_log().learn_all(next.name);
  }
  return kFree(next, context, pointer);
};

// Does the freeing for clEnqueueSVMFree while a snapshot is reading one of the allocations.
struct LeasedFree {
  const Api& api;
  std::vector<std::shared_ptr<Lease>> leases;

  static void CL_CALLBACK call(cl_command_queue /*queue*/, cl_uint /*count*/, void** /*pointers*/,
                               void* data) {
    const std::unique_ptr<LeasedFree> self(static_cast<LeasedFree*>(data));
    contain_failure([&] {
      for (const auto& lease : self->leases) free_after_readers(self->api, self->api.clSVMFree, *lease);
    });
  }
};

// The application's own function for clEnqueueSVMFree.
struct FreeCallback {
  void(CL_CALLBACK* function)(cl_command_queue, cl_uint, void**, void*);
  void* data;

  static void CL_CALLBACK call(cl_command_queue queue, cl_uint count, void** freed, void* data) {
    const std::unique_ptr<FreeCallback> owned(static_cast<FreeCallback*>(data));
    call_application([self = *owned, queue, list = std::vector(freed, freed + count)]() mutable {
      self.function(queue, list.size(), list.data(), self.data);
    });
  }
};

constexpr auto kEnqueueSvmFree = [](auto& next, cl_command_queue handle, cl_uint count, void** freed,
                                    auto function, void* data, cl_uint wait_count, const cl_event* waits,
                                    cl_event* event) {
  Queue* const queue = Queue::to_record(next.api, handle);
  if (queue == nullptr) return next();
  // Looked up first: once the driver has the command, an address may be given out again.
  std::vector<std::shared_ptr<Lease>> leases;
  for (cl_uint i = 0; freed != nullptr && function == nullptr && i < count; ++i) {
    if (auto lease = lease_at(queue->context, freed[i])) leases.push_back(std::move(lease));
  }
  for (const auto& lease : leases) chain().store_before_release(*lease->memory);
  if (WatchedCommand* const watched = is_watching_calls ? WatchedCommand::current() : nullptr) {
    for (const auto& lease : leases) watched->add_free(*lease->memory);
    if (function != nullptr) watched->add_unknown_order();
  }
  // The application's own function frees through clSVMFree, if at all.
  Command command(*queue, function != nullptr ? Command::Writes::kAsHostCode : Command::Writes::kNamedMemory);
  std::unique_ptr<FreeCallback> applications;
  if (function != nullptr) {
    applications = std::make_unique<FreeCallback>(FreeCallback{function, data});
    function = &FreeCallback::call;
    data = applications.get();
  }
  std::unique_ptr<LeasedFree> ours;
  if (std::ranges::any_of(leases, [](const auto& lease) { return lease.use_count() > 2; })) {
    ours = std::make_unique<LeasedFree>(LeasedFree{next.api, leases});
    function = &LeasedFree::call;
    data = ours.get();
  }
  const auto call = [&](cl_event* slot) {
    return next.with(handle, count, freed, function, data, wait_count, waits, slot);
  };
  return command.submit(event, call, [&](const Event&) {
    std::ignore = applications.release();
    std::ignore = ours.release();
    Watch watch;
    for (const auto& lease : leases) {
      // Kernels ahead of the command may still be waiting on the atomics.
      watch.hold(std::move(lease->memory->atomics));
      forget_allocation(*lease->memory);
    }
    return watch;
  });
};

template <MemoryKind Kind>
constexpr auto kAllocateForDevice = [](auto& next, cl_context, cl_device_id device, auto properties,
                                       size_t size, cl_uint alignment, cl_int*) {
  return allocate(next, Kind, flags_among(properties) & kMemUnrestrictedSize, size, alignment, device);
};

}  // namespace

void hook_pointers() {
  hook<&Api::clSVMAlloc>([](auto& next, cl_context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return allocate(next, MemoryKind::Svm, flags, size, alignment);
  });
  hook<&Api::clSVMFree>(kFree);
  hook<&Api::clEnqueueSVMFree>(with_watch(kEnqueueSvmFree, [](WatchedCommand&) {}));

  hook_extension<clHostMemAllocINTEL_fn>(
      "clHostMemAllocINTEL", [](auto& next, cl_context context, auto... rest) {
        return kAllocateForDevice<MemoryKind::UsmHost>(next, context, nullptr, rest...);
      });
  hook_extension<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL",
                                           kAllocateForDevice<MemoryKind::UsmDevice>);
  hook_extension<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL",
                                           kAllocateForDevice<MemoryKind::UsmShared>);
  hook_extension<clMemFreeINTEL_fn>("clMemFreeINTEL", kFree);
  hook_extension<clMemFreeINTEL_fn>("clMemBlockingFreeINTEL", kBlockingFree);
}

}  // namespace clc::layer
