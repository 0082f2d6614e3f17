// No command starts before its queue is flushed. Until then, a barrier on a user event stands ahead of it.
#include <tuple>
#include <utility>
#include <vector>

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

using Table = cl_icd_dispatch;

struct Queues {
  struct State {
    cl_event hold = nullptr;
    int waiters = 0;  // while there are any, a new hold could come to stand ahead of their commands
  };

  std::mutex mutex;
  std::map<cl_command_queue, State> states;
};

void flush(cl_command_queue queue) {
  std::unique_lock lock(the<Queues>().mutex);
  cl_event hold = std::exchange(the<Queues>().states[queue].hold, nullptr);
  lock.unlock();
  if (hold == nullptr) return;
  real.clSetUserEventStatus(hold, CL_COMPLETE);
  real.clReleaseEvent(hold);
}

constexpr int kNeverBlocks = -1;

// `Blocking` is the place of that flag among the arguments after the queue.
template <auto Member, int Blocking = kNeverBlocks>
void hold() {
  static const auto inner = table->*Member;
  table->*Member = [](cl_command_queue queue, auto... rest) {
    bool blocks = false;
    if constexpr (Blocking != kNeverBlocks) blocks = std::get<Blocking>(std::tuple(rest...)) != CL_FALSE;
    const Submission submission(queue, blocks);
    return inner(queue, rest...);
  };
}

template <int Blocking, auto... Members>
void hold_all() {
  (hold<Members, Blocking>(), ...);
}

}  // namespace

Submission::Submission(cl_command_queue queue, bool blocks) : queue_(queue), blocks_(blocks) {
  std::unique_lock lock(the<Queues>().mutex);
  Queues::State& state = the<Queues>().states[queue];
  if (blocks) {
    ++state.waiters;
    lock.unlock();
    flush(queue);
  } else if (state.hold == nullptr && state.waiters == 0) {
    state.hold =
        real.clCreateUserEvent(ask<cl_context>(real.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), nullptr);
    if (state.hold != nullptr) real.clEnqueueBarrierWithWaitList(queue, 1, &state.hold, nullptr);
  }
}

Submission::~Submission() {
  const std::lock_guard lock(the<Queues>().mutex);
  if (blocks_) --the<Queues>().states[queue_].waiters;
}

void flush_all() {
  std::unique_lock lock(the<Queues>().mutex);
  const auto states = the<Queues>().states;
  lock.unlock();
  for (const auto& [queue, state] : states) flush(queue);
}

void add_held_submission() {
  hold_all<0, &Table::clEnqueueSVMMemcpy, &Table::clEnqueueSVMMap>();
  hold_all<1, &Table::clEnqueueReadBuffer, &Table::clEnqueueWriteBuffer, &Table::clEnqueueReadBufferRect,
           &Table::clEnqueueWriteBufferRect, &Table::clEnqueueReadImage, &Table::clEnqueueWriteImage,
           &Table::clEnqueueMapBuffer, &Table::clEnqueueMapImage>();
  hold_all<kNeverBlocks, &Table::clEnqueueNDRangeKernel, &Table::clEnqueueTask, &Table::clEnqueueNativeKernel,
           &Table::clEnqueueCopyBuffer, &Table::clEnqueueCopyBufferRect, &Table::clEnqueueCopyImage,
           &Table::clEnqueueCopyImageToBuffer, &Table::clEnqueueCopyBufferToImage,
           &Table::clEnqueueFillBuffer, &Table::clEnqueueFillImage, &Table::clEnqueueUnmapMemObject,
           &Table::clEnqueueMigrateMemObjects, &Table::clEnqueueMarkerWithWaitList,
           &Table::clEnqueueBarrierWithWaitList, &Table::clEnqueueSVMMemFill, &Table::clEnqueueSVMUnmap,
           &Table::clEnqueueSVMFree>();
  table->clFlush = [](cl_command_queue queue) {
    flush(queue);
    return real.clFlush(queue);
  };
  table->clFinish = [](cl_command_queue queue) {
    const Submission submission(queue, true);
    return real.clFinish(queue);
  };
  table->clReleaseCommandQueue = [](cl_command_queue queue) {
    flush(queue);
    return real.clReleaseCommandQueue(queue);
  };
  table->clWaitForEvents = [](cl_uint count, const cl_event* events) {
    for (cl_uint i = 0; events != nullptr && i < count; ++i)
      flush(ask<cl_command_queue>(real.clGetEventInfo, events[i], CL_EVENT_COMMAND_QUEUE));
    return real.clWaitForEvents(count, events);
  };
}

}  // namespace gpu_like
