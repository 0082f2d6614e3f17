#pragma once

#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/base/error.hpp"
#include "common/opencl/cl_names.hpp"
#include "common/opencl/cl_query.hpp"
#include "icd_layer/core/side.hpp"

// The layer's own calls into the driver. They bypass the hooks.
namespace clc::layer {

// The functions beneath us: the loader's next layer, or a driver's original table.
using Api = cl_icd_dispatch;

inline void check(cl_int status, const char* what) {
  if (status != CL_SUCCESS) fail("{} gave {}", what, error_name(status));
}

// Answers a clGet...Info call as a driver would.
inline cl_int answer(const void* value, size_t size, size_t room, void* into, size_t* size_out) {
  if (into != nullptr && room < size) return CL_INVALID_VALUE;
  if (into != nullptr && size > 0) std::memcpy(into, value, size);
  if (size_out != nullptr) *size_out = size;
  return CL_SUCCESS;
}

using OwnQueue = std::unique_ptr<_cl_command_queue, decltype(Api::clReleaseCommandQueue)>;

// One reference to an event.
class Event {
 public:
  Event() = default;
  Event(const Api& api, cl_event adopted) : api_(&api), handle_(adopted) {}
  Event(Event&& other) noexcept : api_(other.api_), handle_(other.release()) {}
  Event& operator=(Event&& other) noexcept {
    std::swap(api_, other.api_);
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Event() {
    if (handle_ != nullptr) api_->clReleaseEvent(handle_);
  }

  static Event retain(const Api& api, cl_event event) {
    api.clRetainEvent(event);
    return {api, event};
  }
  Event share() const { return retain(*api_, handle_); }

  cl_event get() const { return handle_; }
  cl_event release() { return std::exchange(handle_, nullptr); }

  cl_int wait() const {
    const OnSide side(Side::kLayerWaiting);
    return api_->clWaitForEvents(1, &handle_);
  }
  cl_int status() const {
    cl_int status = CL_COMPLETE;
    const cl_int refusal =
        api_->clGetEventInfo(handle_, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return refusal != CL_SUCCESS ? refusal : status;
  }
  bool timestamp(cl_profiling_info which, void* into) const {
    return api_->clGetEventProfilingInfo(handle_, which, sizeof(cl_ulong), into, nullptr) == CL_SUCCESS;
  }

 private:
  const Api* api_ = nullptr;
  cl_event handle_ = nullptr;
};

// The events that a command waits for.
struct WaitList {
  cl_uint count = 0;
  const cl_event* events = nullptr;

  bool is_well_formed() const {
    return (count == 0) == (events == nullptr) &&
           std::find(events, events + count, nullptr) == events + count;
  }
};

}  // namespace clc::layer
