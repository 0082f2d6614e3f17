#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/profiling.hpp"
#include "icd_layer/objects/command.hpp"
#include "icd_layer/snapshot/stand_ins.hpp"

namespace clc::layer {
namespace {

struct UnsignalledEvents {
  std::mutex mutex;
  std::map<cl_event, Hazard> events;
};

constexpr auto kCreateUserEvent = [](auto& next, auto...) {
  cl_event event = next();
  auto& unsignalled = per_process<UnsignalledEvents>();
  const std::lock_guard lock(unsignalled.mutex);
  if (event != nullptr) unsignalled.events[event] = Hazard::lasting();
  return event;
};

// We do not see when the graphics API signals it.
constexpr auto kCreateEventFromFence = [](auto& next, auto...) {
  if (next() != nullptr) Hazard::lasting().never_ends();
  return next.answer();
};

constexpr auto kSetUserEventStatus = [](auto& next, cl_event event, cl_int status) {
  auto& unsignalled = per_process<UnsignalledEvents>();
  // Taken out first: a callback may release the event, and its handle be reused, before the call returns.
  std::unique_lock lock(unsignalled.mutex);
  auto entry = unsignalled.events.extract(status <= CL_COMPLETE ? event : nullptr);
  lock.unlock();
  if (status < CL_COMPLETE) has_cancelled_commands = true;
  if (next() != CL_SUCCESS) {
    lock.lock();
    unsignalled.events.insert(std::move(entry));
  }
  return next.status();
};

struct EventCallback {
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
  Hazard hazard = Hazard::host_code();

  static void CL_CALLBACK call(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<EventCallback> callback(static_cast<EventCallback*>(self));
    const InCallback in_callback(event);
    callback->function(event, status, callback->data);
    stand_ins().release(event);
  }
};

// A snapshot may have run the command earlier than the application expects.
bool is_too_late_for_callback(const Api& api, cl_event event) {
  auto* const handle = query<cl_command_queue>(api.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  const std::shared_ptr<Queue> queue = handles<Queue>().share(handle);
  return queue && queue->device.quirks.drops_late_callbacks &&
         Event::retain(api, event).status() == CL_COMPLETE;
}

constexpr auto kSetEventCallback = [](auto& next, cl_event event, cl_int when, auto function, void* data) {
  if (function == nullptr) return next();
  auto callback = std::make_unique<EventCallback>(EventCallback{function, data});
  // The callback may ask about the event after the application has released it.
  stand_ins().retain(event);
  if (event != nullptr && when >= CL_COMPLETE && when <= CL_SUBMITTED && !InCallback::is_for(event) &&
      is_too_late_for_callback(next.api, event)) {
    EventCallback::call(event, when, callback.release());
  } else if (next.with(event, when, &EventCallback::call, callback.get()) == CL_SUCCESS) {
    std::ignore = callback.release();
  } else {
    stand_ins().release(event);
  }
  return next.status();
};

cl_int status_of_stand_in(cl_int own, const Event& kernel) {
  const cl_int status = kernel.status();
  return status == CL_COMPLETE ? std::clamp<cl_int>(own, CL_COMPLETE, CL_RUNNING) : status;
}

constexpr auto kGetEventInfo = [](auto& next, cl_event event, cl_event_info name, size_t room, void* value,
                                  size_t* size) {
  if (name == CL_EVENT_REFERENCE_COUNT) Queue::harvest_all();
  const StandIns::Entry stand_in = stand_ins().find(event);
  if (name == CL_EVENT_COMMAND_TYPE && stand_in.kernel)
    return next.with(stand_in.kernel->get(), name, room, value, size);
  if (next() != CL_SUCCESS || value == nullptr) return next.status();

  if (name == CL_EVENT_REFERENCE_COUNT) {
    *static_cast<cl_uint*>(value) -= Queue::references_to(event);
  } else if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) {
    auto& status = *static_cast<cl_int*>(value);
    if (stand_in.kernel) status = status_of_stand_in(status, *stand_in.kernel);
    // The application knows now, so the capture should, even if the process is killed next.
    if (status <= CL_COMPLETE) Queue::harvest_all();
  }
  return next.status();
};

constexpr auto kGetProfilingInfo = [](auto& next, cl_event event, auto... rest) {
  const StandIns::Entry stand_in = stand_ins().find(event);
  if (stand_in.kernel) event = stand_in.kernel->get();
  if (const cl_int error = native_profiling_error(next.api, event); error != CL_SUCCESS) return error;
  return next.with(event, rest...);
};

constexpr auto kWaitForEvents = [](auto& next, cl_uint count, const cl_event* events) {
  cl_int status = next();
  // Not every driver passes a kernel's failure on to the reads behind it.
  for (cl_uint i = 0; status == CL_SUCCESS && has_cancelled_commands && i < count; ++i) {
    if (const auto kernel = stand_ins().find(events[i]).kernel) status = kernel->wait();
  }
  Queue::harvest_all();
  return status;
};

// Not recorded, but it could tie a queue to a user event in the middle of a snapshot.
constexpr auto kPassGate = [](auto& next, cl_command_queue handle, auto...) {
  Queue* const queue = handles<Queue>().find(handle);
  if (queue == nullptr) return next();
  const Command command(*queue, Command::Writes::kNamedMemory);
  return next();
};

}  // namespace

void hook_events() {
  hook<&Api::clCreateUserEvent>(kCreateUserEvent);
  hook<&Api::clSetUserEventStatus>(kSetUserEventStatus);
  hook<&Api::clSetEventCallback>(kSetEventCallback);
  hook<&Api::clGetEventInfo>(kGetEventInfo);
  hook<&Api::clGetEventProfilingInfo>(kGetProfilingInfo);
  hook<&Api::clRetainEvent>([](auto& next, cl_event event) {
    if (next() == CL_SUCCESS) stand_ins().retain(event);
    return next.status();
  });
  hook<&Api::clReleaseEvent>([](auto& next, cl_event event) {
    stand_ins().release(event);
    return next();
  });
  hook<&Api::clWaitForEvents>(kWaitForEvents);
  hook<&Api::clEnqueueMarker>(kPassGate);
  hook<&Api::clEnqueueMarkerWithWaitList>(kPassGate);
  hook<&Api::clEnqueueBarrier>(kPassGate);
  hook<&Api::clEnqueueBarrierWithWaitList>(kPassGate);
  hook<&Api::clEnqueueWaitForEvents>(kPassGate);
  hook<&Api::clEnqueueSVMMigrateMem>(kPassGate);
  hook<&Api::clEnqueueAcquireGLObjects>(kPassGate);
  hook<&Api::clEnqueueReleaseGLObjects>(kPassGate);
  hook<&Api::clEnqueueAcquireEGLObjectsKHR>(kPassGate);
  hook<&Api::clEnqueueReleaseEGLObjectsKHR>(kPassGate);
  hook<&Api::clCreateEventFromGLsyncKHR>(kCreateEventFromFence);
  hook<&Api::clCreateEventFromEGLSyncKHR>(kCreateEventFromFence);
}

}  // namespace clc::layer
