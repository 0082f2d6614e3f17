#include "icd_layer/chain/chain.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/profiling.hpp"
#include "icd_layer/hooks/watching.hpp"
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
  if (is_watching_calls && event != nullptr) call_log().add_user_event(event);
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
  if (is_watching_calls && status <= CL_COMPLETE) call_log().note_set(next.name, event);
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
    if (status <= CL_COMPLETE && is_watching_calls) call_log().learn(next.name, {&event, 1});
  }
  return next.status();
};

constexpr auto kGetProfilingInfo = [](auto& next, cl_event event, auto... rest) {
  const StandIns::Entry stand_in = stand_ins().find(event);
  cl_event timed = stand_in.kernel ? stand_in.kernel->get() : event;
  if (const cl_int error = native_profiling_error(next.api, timed); error != CL_SUCCESS) return error;
  ThreadState::own().has_asked_for_times = true;
  // Only a command that is complete has times.
  if (next.with(timed, rest...) == CL_SUCCESS && is_watching_calls) call_log().learn(next.name, {&event, 1});
  return next.status();
};

constexpr auto kWaitForEvents = [](auto& next, cl_uint count, const cl_event* events) {
  TimedWait wait(0);
  cl_int status = next();
  wait.end();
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
  if (is_watching_calls && is_one_of(status, {CL_SUCCESS, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}))
    call_log().learn(next.name, {events, count});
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

constexpr auto kAsMarker = [](WatchedCommand& command) { command.fence = Fence::kMarker; };
constexpr auto kAsBarrier = [](WatchedCommand& command) { command.fence = Fence::kBarrier; };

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
    if (next() != CL_SUCCESS) return next.status();
    stand_ins().retain(event);
    if (is_watching_calls) call_log().retain(event);
    return next.status();
  });
  hook<&Api::clReleaseEvent>([](auto& next, cl_event event) {
    stand_ins().release(event);
    if (is_watching_calls) call_log().release(event);
    return next();
  });
  hook<&Api::clWaitForEvents>(kWaitForEvents);
  hook<&Api::clEnqueueMarker>(with_watch(kMark, kAsMarker));
  hook<&Api::clEnqueueMarkerWithWaitList>(with_watch(kMark, kAsMarker));
  hook<&Api::clEnqueueBarrier>(with_watch(kPassGate, kAsBarrier));
  hook<&Api::clEnqueueBarrierWithWaitList>(with_watch(kMark, kAsBarrier));
  hook<&Api::clEnqueueWaitForEvents>(with_watch(kPassGate, kAsBarrier));
  constexpr auto kMoveUnseen = with_watch(kPassGate, kAsUnknownWork);
  hook<&Api::clEnqueueSVMMigrateMem>(kMoveUnseen);
  hook<&Api::clEnqueueAcquireGLObjects>(kMoveUnseen);
  hook<&Api::clEnqueueReleaseGLObjects>(kMoveUnseen);
  hook<&Api::clEnqueueAcquireEGLObjectsKHR>(kMoveUnseen);
  hook<&Api::clEnqueueReleaseEGLObjectsKHR>(kMoveUnseen);
  for (const char* name : {"clEnqueueSignalSemaphoresKHR", "clEnqueueAcquireExternalMemObjectsKHR",
                           "clEnqueueReleaseExternalMemObjectsKHR", "clEnqueueMemAdviseINTEL"}) {
    hook_extension<AnyFunction<cl_int, cl_command_queue>, 4 * kMostDrivers>(
        name, with_watch(kPassGate, kAsUnknownOrder));
  }
  hook_extension<clEnqueueWaitSemaphoresKHR_fn>("clEnqueueWaitSemaphoresKHR",
                                                with_watch(kWaitForSemaphores, kAsUnknownOrder));
  hook<&Api::clCreateEventFromGLsyncKHR>(kCreateEventFromFence);
  hook<&Api::clCreateEventFromEGLSyncKHR>(kCreateEventFromFence);
}

}  // namespace clc::layer
