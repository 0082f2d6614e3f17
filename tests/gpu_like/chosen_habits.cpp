// Habits that only some drivers have. GPU_LIKE_HABITS lists those that are wanted, and GPU_LIKE_PLATFORM and
// GPU_LIKE_IS_GPU change what the driver says it is. What would do harm on the real one is told on stderr.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

void tell(const std::string& what) { std::fprintf(stderr, "gpu_like: %s\n", what.c_str()); }

bool has_ended(cl_event event) {
  return ask<cl_int>(real.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

cl_command_queue queue_of(cl_event event) {
  return ask<cl_command_queue>(real.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
}

// Has `before` see the arguments of each call. Each lambda's type makes an instance of its own.
template <auto Member, typename Before>
void precede(Before /*before*/) {
  static const auto inner = table->*Member;
  table->*Member = [](auto... arguments) {
    Before{}(arguments...);
    return inner(arguments...);
  };
}

// The end of the latest command that a call has waited for.
std::atomic<cl_ulong> settled_until = 0;

cl_ulong end_of(cl_event event) {
  return ask<cl_ulong>(real.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
}

void drain_if_ended(cl_event event) {
  if (!has_ended(event) || queue_of(event) == nullptr) return;
  table->clFlush(queue_of(event));
  real.clFinish(queue_of(event));
  settled_until = std::max(settled_until.load(), end_of(event));
}

void add_draining_queries() {
  precede<&cl_icd_dispatch::clGetEventInfo>([](cl_event event, cl_event_info name, auto...) {
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) drain_if_ended(event);
  });
  precede<&cl_icd_dispatch::clGetEventProfilingInfo>([](cl_event event, auto...) {
    if (has_ended(event) && end_of(event) > settled_until) drain_if_ended(event);
  });
  static const auto wait = table->clWaitForEvents;
  table->clWaitForEvents = [](cl_uint count, const cl_event* events) {
    const cl_int status = wait(count, events);
    for (cl_event event : std::span(events, count))
      settled_until = std::max(settled_until.load(), end_of(event));
    return status;
  };
}

void add_query_markers() {
  precede<&cl_icd_dispatch::clGetEventInfo>([](cl_event event, cl_event_info name, auto...) {
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && !has_ended(event))
      tell("a status query enqueued a marker");
  });
}

struct QueueReferences {
  std::mutex mutex;
  std::map<cl_command_queue, int> beyond_first;
};

int add_references(cl_command_queue queue, int count) {
  const std::lock_guard lock(the<QueueReferences>().mutex);
  return the<QueueReferences>().beyond_first[queue] += count;
}

void use_queue_of(cl_event event) {
  if (add_references(queue_of(event), 0) < 0) tell("an event was used whose queue is gone");
}

// The real queue stays, so that no other gets its handle.
void add_unheld_queues(bool release_waits) {
  static const bool waits = release_waits;
  table->clRetainCommandQueue = [](cl_command_queue queue) {
    add_references(queue, 1);
    return CL_SUCCESS;
  };
  table->clReleaseCommandQueue = [](cl_command_queue queue) {
    const cl_int status = table->clFlush(queue);
    if (add_references(queue, -1) >= 0) return status;
    tell("a queue is gone");
    return waits ? real.clFinish(queue) : status;
  };
  precede<&cl_icd_dispatch::clGetEventProfilingInfo>([](cl_event event, auto...) { use_queue_of(event); });
  precede<&cl_icd_dispatch::clWaitForEvents>(
      [](cl_uint count, const cl_event* events) { std::for_each_n(events, count, use_queue_of); });
}

// A batch is the launches between two calls of clFinish.
struct Batches {
  using Batch = std::vector<cl_event>;
  std::mutex mutex;
  std::shared_ptr<Batch> open = std::make_shared<Batch>();
  std::map<cl_event, std::shared_ptr<Batch>> by_launch;
};

void add_batch_times() {
  static const cl_icd_dispatch inner = *table;
  table->clEnqueueNDRangeKernel = [](auto queue, auto kernel, auto dimensions, auto offset, auto global,
                                     auto local, auto count, auto waits, cl_event* event) {
    const cl_int status =
        inner.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
    if (status != CL_SUCCESS || event == nullptr) return status;
    real.clRetainEvent(*event);
    const std::lock_guard lock(the<Batches>().mutex);
    (the<Batches>().by_launch[*event] = the<Batches>().open)->push_back(*event);
    return status;
  };
  precede<&cl_icd_dispatch::clFinish>([](cl_command_queue) {
    const std::lock_guard lock(the<Batches>().mutex);
    the<Batches>().open = std::make_shared<Batches::Batch>();
  });
  table->clGetEventProfilingInfo = [](cl_event event, cl_profiling_info name, auto... rest) {
    const std::lock_guard lock(the<Batches>().mutex);
    if (const auto found = the<Batches>().by_launch.find(event); found != the<Batches>().by_launch.end())
      event = name == CL_PROFILING_COMMAND_END ? found->second->back() : found->second->front();
    return inner.clGetEventProfilingInfo(event, name, rest...);
  };
}

struct UndeliveredReads {
  struct Read {
    std::vector<char> bytes;
    void* into;
    cl_event done = nullptr;
  };
  std::mutex mutex;
  std::list<Read> all;
};

cl_int deliver_reads(cl_int status) {
  const std::lock_guard lock(the<UndeliveredReads>().mutex);
  the<UndeliveredReads>().all.remove_if([](const UndeliveredReads::Read& read) {
    if (!has_ended(read.done)) return false;
    std::ranges::copy(read.bytes, static_cast<char*>(read.into));
    real.clReleaseEvent(read.done);
    return true;
  });
  return status;
}

// The bytes of a read with a wait list reach the host only with a wait, as the specification allows.
void add_late_reads() {
  static const cl_icd_dispatch inner = *table;
  table->clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                  size_t size, void* into, cl_uint count, const cl_event* waits,
                                  cl_event* event) {
    if (blocks != CL_FALSE || count == 0 || event == nullptr)
      return inner.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, into, count, waits, event);
    UndeliveredReads::Read read{std::vector<char>(size), into};
    const cl_int status = inner.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, read.bytes.data(),
                                                    count, waits, event);
    if (status != CL_SUCCESS) return status;
    real.clRetainEvent(read.done = *event);
    const std::lock_guard lock(the<UndeliveredReads>().mutex);
    the<UndeliveredReads>().all.push_back(std::move(read));
    return status;
  };
  table->clWaitForEvents = [](auto... arguments) {
    return deliver_reads(inner.clWaitForEvents(arguments...));
  };
  table->clFinish = [](cl_command_queue queue) { return deliver_reads(inner.clFinish(queue)); };
}

void add_allocation_on_use() {
  precede<&cl_icd_dispatch::clEnqueueFillBuffer>([](cl_command_queue queue, auto...) {
    cl_device_id first = nullptr;
    real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, nullptr);
    if (ask<cl_device_id>(real.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == first)
      tell("a fill allocated a buffer on the first device");
  });
}

void change_identity() {
  static const cl_icd_dispatch inner = *table;
  table->clGetPlatformInfo = [](cl_platform_id which, cl_platform_info name, size_t room, void* value,
                                size_t* size) {
    const char* const text = name == CL_PLATFORM_NAME ? std::getenv("GPU_LIKE_PLATFORM") : nullptr;
    if (text == nullptr) return inner.clGetPlatformInfo(which, name, room, value, size);
    if (size != nullptr) *size = std::strlen(text) + 1;
    if (value != nullptr) std::snprintf(static_cast<char*>(value), room, "%s", text);
    return CL_SUCCESS;
  };
  if (std::getenv("GPU_LIKE_IS_GPU") == nullptr) return;
  table->clGetDeviceInfo = [](cl_device_id device, cl_device_info name, size_t room, void* value,
                              size_t* size) {
    const cl_int status = inner.clGetDeviceInfo(device, name, room, value, size);
    if (status == CL_SUCCESS && name == CL_DEVICE_TYPE && value != nullptr)
      *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    return status;
  };
}

}  // namespace

void add_chosen_habits() {
  const auto is_chosen = [](std::string_view habit) {
    const char* const list = std::getenv("GPU_LIKE_HABITS");
    return list != nullptr && std::string_view(list).find(habit) != std::string_view::npos;
  };
  change_identity();
  if (is_chosen("draining_queries")) add_draining_queries();
  if (is_chosen("query_markers")) add_query_markers();
  if (is_chosen("unheld_queues")) add_unheld_queues(is_chosen("waiting_release"));
  if (is_chosen("batch_times")) add_batch_times();
  if (is_chosen("late_reads")) add_late_reads();
  if (is_chosen("allocation_on_use")) add_allocation_on_use();
}

}  // namespace gpu_like
