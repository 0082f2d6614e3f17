// Habits of Intel's GPU driver around events, and a clock that drifts.
#include <algorithm>
#include <cstring>
#include <list>
#include <set>
#include <thread>
#include <vector>

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

constexpr cl_ulong kSlowByPartsInMillion = 300;

struct Callback {
  cl_event event;
  cl_int when;
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
};

struct Events {
  std::mutex mutex;
  std::list<Callback> callbacks;
  std::set<cl_event> unsignalled;
  std::list<std::vector<char>> staging;  // that reads may still write to
};

cl_int status_of(cl_event event) {
  return ask<cl_int>(real.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

// Those of one event, or with null, of all. Whichever thread notices that a callback is due runs it.
void run_due_callbacks(cl_event event) {
  auto& events = the<Events>();
  while (true) {
    std::unique_lock lock(events.mutex);
    const auto due = std::ranges::find_if(events.callbacks, [&](const Callback& each) {
      return (event == nullptr || each.event == event) && status_of(each.event) <= each.when;
    });
    if (due == events.callbacks.end()) return;
    const Callback callback = *due;
    events.callbacks.erase(due);
    lock.unlock();
    const cl_int status = status_of(callback.event);
    callback.function(callback.event, status < 0 ? status : callback.when, callback.data);
    real.clReleaseEvent(callback.event);
  }
}

cl_int set_callback(cl_event event, cl_int when, decltype(Callback::function) function, void* data) {
  if (function == nullptr || when < CL_COMPLETE || when > CL_SUBMITTED) return CL_INVALID_VALUE;
  if (const cl_int status = real.clRetainEvent(event); status != CL_SUCCESS) return status;
  static std::once_flag started;
  std::call_once(started, [] {
    std::thread([] {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) run_due_callbacks(nullptr);
    }).detach();
  });
  std::unique_lock lock(the<Events>().mutex);
  the<Events>().callbacks.push_back({event, when, function, data});
  lock.unlock();
  run_due_callbacks(event);
  return CL_SUCCESS;
}

// The CPU driver does not say what a user event holds back, so that is whatever has not ended by then.
void wait_unless_held_back(cl_event event) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (status_of(event) > CL_COMPLETE && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// A read with no wait list goes to a staging buffer, which is copied out before the call returns. The call
// waits for what the device has, but not for what a user event holds back.
void stage_reads() {
  static const auto read = table->clEnqueueReadBuffer;
  table->clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                  size_t size, void* into, cl_uint count, const cl_event* waits,
                                  cl_event* event) {
    std::unique_lock lock(the<Events>().mutex);
    if (count > 0 || blocks != CL_FALSE || into == nullptr || the<Events>().unsignalled.empty()) {
      lock.unlock();
      return read(queue, buffer, count == 0 ? CL_TRUE : blocks, offset, size, into, count, waits, event);
    }
    char* const staging = the<Events>().staging.emplace_back(size).data();
    lock.unlock();
    fill_with_garbage(staging, size);
    cl_event done = nullptr;
    const cl_int status = read(queue, buffer, CL_FALSE, offset, size, staging, 0, waits, &done);
    if (status != CL_SUCCESS) return status;
    table->clFlush(queue);
    wait_unless_held_back(done);
    std::memcpy(into, staging, size);
    if (event == nullptr) return real.clReleaseEvent(done);
    *event = done;
    return CL_SUCCESS;
  };
  table->clCreateUserEvent = [](cl_context context, cl_int* status) {
    cl_event event = real.clCreateUserEvent(context, status);
    const std::lock_guard lock(the<Events>().mutex);
    if (event != nullptr) the<Events>().unsignalled.insert(event);
    return event;
  };
  table->clSetUserEventStatus = [](cl_event event, cl_int status) {
    std::unique_lock lock(the<Events>().mutex);
    if (status <= CL_COMPLETE) the<Events>().unsignalled.erase(event);
    lock.unlock();
    return real.clSetUserEventStatus(event, status);
  };
}

}  // namespace

void add_event_habits() {
  stage_reads();
  table->clSetEventCallback = set_callback;
  table->clGetEventInfo = [](cl_event event, cl_event_info name, auto... rest) {
    const cl_int status = real.clGetEventInfo(event, name, rest...);
    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS) run_due_callbacks(event);
    return status;
  };
  table->clGetEventProfilingInfo = [](cl_event event, cl_profiling_info name, size_t room, void* value,
                                      size_t* size) {
    const cl_int status = real.clGetEventProfilingInfo(event, name, room, value, size);
    auto* const time = static_cast<cl_ulong*>(value);
    if (status == CL_SUCCESS && time != nullptr) *time -= *time / (1'000'000 / kSlowByPartsInMillion);
    return status;
  };
}

}  // namespace gpu_like
