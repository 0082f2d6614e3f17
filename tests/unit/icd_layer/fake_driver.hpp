#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "icd_layer/core/driver.hpp"

namespace clc::layer {

// A driver with one device, whose commands end when a test says so.
class FakeDriver {
 public:
  static FakeDriver& get() {
    static FakeDriver driver;
    return driver;
  }

  cl_command_queue new_queue() { return reinterpret_cast<cl_command_queue>(&queues_.emplace_back()); }

  cl_int enqueue(cl_event* event) {
    const std::lock_guard lock(mutex_);
    *event = reinterpret_cast<cl_event>(&events_.emplace_back());
    return CL_SUCCESS;
  }

  void end(cl_event event, cl_int status = CL_COMPLETE) {
    const std::lock_guard lock(mutex_);
    state_of(event).status = status;
    ended_.notify_all();
  }

  int references(cl_event event) {
    const std::lock_guard lock(mutex_);
    return state_of(event).references;
  }

  Api api{};

 private:
  struct EventState {
    cl_int status = CL_QUEUED;
    int references = 1;
  };

  static EventState& state_of(cl_event event) { return *reinterpret_cast<EventState*>(event); }

  template <int kStep>
  static cl_int count_reference(cl_event event) {
    const std::lock_guard lock(get().mutex_);
    state_of(event).references += kStep;
    return CL_SUCCESS;
  }

  FakeDriver() {
    const auto refuse = [](auto...) -> cl_int { return CL_INVALID_VALUE; };
    api.clGetDeviceInfo = refuse;
    api.clGetPlatformInfo = refuse;
    api.clGetEventProfilingInfo = refuse;
    api.clFlush = [](cl_command_queue) { return CL_SUCCESS; };
    api.clFinish = api.clFlush;
    api.clRetainEvent = count_reference<1>;
    api.clReleaseEvent = count_reference<-1>;
    api.clGetCommandQueueInfo = [](cl_command_queue, cl_uint name, size_t room, void* into, size_t* size) {
      const void* const device = &get();
      return name == CL_QUEUE_DEVICE ? answer(&device, sizeof device, room, into, size) : CL_INVALID_VALUE;
    };
    api.clGetEventInfo = [](cl_event event, cl_uint, size_t room, void* into, size_t* size) {
      const std::lock_guard lock(get().mutex_);
      return answer(&state_of(event).status, sizeof(cl_int), room, into, size);
    };
    api.clWaitForEvents = [](cl_uint, const cl_event* event) {
      std::unique_lock lock(get().mutex_);
      get().ended_.wait(lock, [&] { return state_of(*event).status <= CL_COMPLETE; });
      return state_of(*event).status;
    };
  }

  std::mutex mutex_;
  std::condition_variable ended_;
  std::deque<EventState> events_;
  std::deque<char> queues_;
};

}  // namespace clc::layer
