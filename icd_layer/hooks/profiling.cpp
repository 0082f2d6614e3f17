#include "icd_layer/hooks/profiling.hpp"

#include "icd_layer/objects/queue.hpp"

namespace clc::layer {
namespace {

struct HiddenProfiling {
  std::atomic<bool> was_ever_used = false;
  std::mutex mutex;
  std::map<cl_command_queue, cl_device_id> queues;
  std::map<cl_device_id, cl_int> errors;
};

// The specification wants an error, but Oclgrind and rusticl answer all the same. So the driver is asked.
cl_int error_without_profiling(const Api& api, cl_context context, cl_device_id device) {
  const OwnQueue queue(api.clCreateCommandQueue(context, device, 0, nullptr), api.clReleaseCommandQueue);
  cl_event marker = nullptr;
  if (!queue || device_of(api, device).version < 120 ||
      api.clEnqueueMarkerWithWaitList(queue.get(), 0, nullptr, &marker) != CL_SUCCESS) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  cl_ulong ignored = 0;
  return Event(api, marker).timestamp(CL_PROFILING_COMMAND_QUEUED, &ignored)
             ? CL_SUCCESS
             : CL_PROFILING_INFO_NOT_AVAILABLE;
}

}  // namespace

void set_profiling_hidden(cl_command_queue queue, cl_device_id device, bool is_hidden) {
  auto& hidden = per_process<HiddenProfiling>();
  const std::lock_guard lock(hidden.mutex);
  hidden.queues.erase(queue);
  if (!is_hidden) return;
  hidden.queues[queue] = device;
  hidden.was_ever_used = true;
}

bool is_profiling_hidden(cl_command_queue queue) {
  auto& hidden = per_process<HiddenProfiling>();
  const std::lock_guard lock(hidden.mutex);
  return hidden.queues.contains(queue);
}

cl_int native_profiling_error(const Api& api, cl_event event) {
  auto& hidden = per_process<HiddenProfiling>();
  if (!hidden.was_ever_used || event == nullptr) return CL_SUCCESS;
  auto* const queue = query<cl_command_queue>(api.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  std::unique_lock lock(hidden.mutex);
  const auto entry = hidden.queues.find(queue);
  if (entry == hidden.queues.end()) return CL_SUCCESS;
  cl_device_id device = entry->second;
  if (!hidden.errors.contains(device)) {
    lock.unlock();
    const cl_int error =
        error_without_profiling(api, query<cl_context>(api.clGetEventInfo, event, CL_EVENT_CONTEXT), device);
    lock.lock();
    hidden.errors[device] = error;
  }
  return hidden.errors[device];
}

}  // namespace clc::layer
