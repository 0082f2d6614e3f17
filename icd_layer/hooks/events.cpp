#include "icd_layer/chain/chain.hpp"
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
    if (status < CL_COMPLETE) has_seen_failure = true;
    if (status <= CL_COMPLETE) Queue::harvest_all_in_turn({&event, 1});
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
  if (status == CL_SUCCESS) {
    Queue::harvest_all_in_turn({events, count});
  } else {
    has_seen_failure = true;
    Queue::harvest_all();
  }
  chain().note_wait();
  return status;
};

// Not recorded, but it could tie a queue to a user event in the middle of a snapshot.
constexpr auto kPassGate = [](auto& next, cl_command_queue handle, auto...) {
  Queue* const queue = handles<Queue>().find(handle);
  if (queue == nullptr) return next();
  const Command command(*queue, Command::Writes::kNamedMemory);
  return next();
};

// A wait for its event then vouches for the commands ahead of it.
constexpr auto kMark = [](auto& next, cl_command_queue handle, auto...) {
  Queue* const queue = handles<Queue>().find(handle);
  if (queue == nullptr) return next();
  Command command(*queue, Command::Writes::kNamedMemory);
  cl_event* const event = next.template argument<cl_event*>();
  if (event == nullptr || !queue->wants_markers()) return next();
  return command.submit(event, next.submitter(), [](const Event&) { return Watch(); });
};

// The signal may come from the host, or from another API.
constexpr auto kWaitForSemaphores = [](auto& next, cl_command_queue handle, auto...) {
  Queue* const queue = Queue::to_record(next.api, handle);
  if (queue == nullptr) return next();
  Hazard hazard = Hazard::lasting();
  Command command(*queue, Command::Writes::kAnyMemory);
  return command.submit(next.template argument<cl_event*>(), next.submitter(), [&](const Event&) {
    Watch watch;
    watch.hold(std::move(hazard));
    return watch;
  });
};

}  // namespace

void hook_events() {
  hook<&Api::clCreateUserEvent>(kCreateUserEvent);
  hook<&Api::clSetUserEventStatus>(kSetUserEventStatus);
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
  hook<&Api::clEnqueueMarker>(kMark);
  hook<&Api::clEnqueueMarkerWithWaitList>(kMark);
  hook<&Api::clEnqueueBarrier>(kPassGate);
  hook<&Api::clEnqueueBarrierWithWaitList>(kMark);
  hook<&Api::clEnqueueWaitForEvents>(kPassGate);
  hook<&Api::clEnqueueSVMMigrateMem>(kPassGate);
  hook<&Api::clEnqueueAcquireGLObjects>(kPassGate);
  hook<&Api::clEnqueueReleaseGLObjects>(kPassGate);
  hook<&Api::clEnqueueAcquireEGLObjectsKHR>(kPassGate);
  hook<&Api::clEnqueueReleaseEGLObjectsKHR>(kPassGate);
  for (const char* name : {"clEnqueueSignalSemaphoresKHR", "clEnqueueAcquireExternalMemObjectsKHR",
                           "clEnqueueReleaseExternalMemObjectsKHR", "clEnqueueMemAdviseINTEL"}) {
    hook_extension<AnyFunction<cl_int, cl_command_queue>, 4 * kMostDrivers>(name, kPassGate);
  }
  hook_extension<clEnqueueWaitSemaphoresKHR_fn>("clEnqueueWaitSemaphoresKHR", kWaitForSemaphores);
  hook<&Api::clCreateEventFromGLsyncKHR>(kCreateEventFromFence);
  hook<&Api::clCreateEventFromEGLSyncKHR>(kCreateEventFromFence);
}

}  // namespace clc::layer
