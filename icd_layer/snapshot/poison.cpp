#include "icd_layer/snapshot/poison.hpp"

#include <map>
#include <mutex>

#include "format/schema/image_extent.hpp"
#include "icd_layer/objects/device.hpp"

namespace clc::layer {
namespace {

using format::kPoison;
using format::MemoryKind;

// Through a buffer, since a fill colour cannot say every bit pattern, and the host may have no access.
cl_int fill_image(const Api& api, cl_command_queue queue, const Memory& image) {
  std::vector<unsigned char> pattern(image.record.size, kPoison);
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(api.clReleaseMemObject)> source(
      api.clCreateBuffer(image.context, CL_MEM_COPY_HOST_PTR, pattern.size(), pattern.data(), &status),
      api.clReleaseMemObject);
  if (!source) return status;
  const std::array<size_t, 3> origin{};
  status = api.clEnqueueCopyBufferToImage(queue, source.get(), image.handle, 0, origin.data(),
                                          format::whole_image(image.record).data(), 0, nullptr, nullptr);
  return status != CL_SUCCESS ? status : api.clFinish(queue);
}

cl_int fill(const Api& api, cl_command_queue queue, const Device& device, const Memory& memory) {
  const size_t size = memory.record.size;
  if (device.version < 120) return CL_INVALID_OPERATION;
  if (memory.record.kind == MemoryKind::Image) return fill_image(api, queue, memory);
  if (memory.handle != nullptr)
    return api.clEnqueueFillBuffer(queue, memory.handle, &kPoison, 1, 0, size, 0, nullptr, nullptr);
  auto fill_pointer = api.clEnqueueSVMMemFill;
  if (format::is_usm(memory.record.kind)) {
    fill_pointer = reinterpret_cast<decltype(fill_pointer)>(
        api.clGetExtensionFunctionAddressForPlatform(device.platform, "clEnqueueMemFillINTEL"));
  }
  return fill_pointer != nullptr
             ? fill_pointer(queue, memory.pointer(), &kPoison, 1, size, 0, nullptr, nullptr)
             : CL_INVALID_OPERATION;
}

void fill_on(const Api& api, const Memory& memory, cl_device_id device) {
  const OwnTime own_time;
  cl_int status = CL_SUCCESS;
  const OwnQueue queue(api.clCreateCommandQueue(memory.context, device, 0, &status),
                       api.clReleaseCommandQueue);
  if (queue) status = fill(api, queue.get(), device_of(api, device), memory);
  if (status == CL_SUCCESS) status = api.clFinish(queue.get());
  if (status != CL_SUCCESS)
    recorder().notice("--poison left some memory as it was: the driver gave " + error_name(status));
}

struct Unpoisoned {
  struct Entry {
    std::weak_ptr<const Memory> memory;
    const Api* api;
    cl_device_id first_device;
  };

  std::mutex mutex;  // held during a fill, which another thread's command must not overtake
  std::map<Id, Entry> entries;
  size_t next_sweep = 64;
};

void put_off(const Api& api, const Memory& memory, cl_device_id first_device) {
  auto& unpoisoned = per_process<Unpoisoned>();
  const std::lock_guard lock(unpoisoned.mutex);
  if (unpoisoned.entries.size() >= unpoisoned.next_sweep) {
    std::erase_if(unpoisoned.entries, [](const auto& entry) { return entry.second.memory.expired(); });
    unpoisoned.next_sweep = 2 * unpoisoned.entries.size() + 64;
  }
  unpoisoned.entries[memory.id] = {memory.weak_from_this(), &api, first_device};
  is_poison_put_off = true;
}

}  // namespace

void poison(const Api& api, const Memory& memory, cl_device_id device) {
  // Memory with a limit may be another's, and imported with its contents.
  const bool is_foreign = memory.limit && memory.handle != nullptr;
  if (!options().poison || memory.parent || is_foreign ||
      (memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    return;
  if (device != nullptr) return fill_on(api, memory, device);
  const auto devices = query_list<cl_device_id>(api.clGetContextInfo, memory.context, CL_CONTEXT_DEVICES);
  if (devices.size() > 1 && !format::is_pointer_memory(memory.record.kind))
    return put_off(api, memory, devices.front());
  fill_on(api, memory, devices.empty() ? nullptr : devices.front());
}

void poison_before_use(const Queue& queue, Memory* view) {
  if (view == nullptr || view->is_released || view->context != queue.context) return;
  auto& unpoisoned = per_process<Unpoisoned>();
  const std::lock_guard lock(unpoisoned.mutex);
  const Memory& whole = view->allocation();
  if (unpoisoned.entries.erase(whole.id) > 0) fill_on(queue.api, whole, queue.device_handle);
}

void poison_before_unseen_use() {
  if (!is_poison_put_off) return;
  auto& unpoisoned = per_process<Unpoisoned>();
  const std::lock_guard lock(unpoisoned.mutex);
  for (const auto& [id, entry] : std::exchange(unpoisoned.entries, {})) {
    const auto memory = entry.memory.lock();
    if (memory && !memory->is_released) fill_on(*entry.api, *memory, entry.first_device);
  }
}

}  // namespace clc::layer
