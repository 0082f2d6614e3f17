#include "icd_layer/objects/queue.hpp"

#include <thread>

#include "icd_layer/core/gate.hpp"

namespace clc::layer {
namespace {

// Every queue that the application holds, or that has commands in flight.
class LiveQueues {
 public:
  using List = std::vector<std::shared_ptr<Queue>>;

  std::shared_ptr<const List> list() {
    const std::lock_guard lock(mutex_);
    return list_;
  }

  template <typename IsDead>
  void add(const std::shared_ptr<Queue>& queue, IsDead is_dead) {
    const std::lock_guard lock(mutex_);
    auto changed = std::make_shared<List>(*list_);
    std::erase_if(*changed, is_dead);
    changed->push_back(queue);
    list_ = std::move(changed);
  }

 private:
  BriefMutex mutex_;
  std::shared_ptr<const List> list_ = std::make_shared<List>();
};

template <typename T>
T queue_info(const Api& api, cl_command_queue handle, cl_command_queue_info name) {
  return query<T>(api.clGetCommandQueueInfo, handle, name);
}

format::TimingEntry timing_of(const Event& event, cl_int status, uint64_t command) {
  format::TimingEntry entry{command, status};
  const bool is_timed = status == CL_COMPLETE &&
                        event.timestamp(CL_PROFILING_COMMAND_QUEUED, &entry.queued) &&
                        event.timestamp(CL_PROFILING_COMMAND_SUBMIT, &entry.submitted) &&
                        event.timestamp(CL_PROFILING_COMMAND_START, &entry.started) &&
                        event.timestamp(CL_PROFILING_COMMAND_END, &entry.ended);
  if (is_timed) return entry;
  return {command, status == CL_COMPLETE ? format::TimingEntry::kUntimed : status};
}

}  // namespace

Queue::Queue(const Api& api, cl_command_queue handle)
    : api(api),
      handle(handle),
      context(queue_info<cl_context>(api, handle, CL_QUEUE_CONTEXT)),
      device_handle(queue_info<cl_device_id>(api, handle, CL_QUEUE_DEVICE)),
      device(device_of(api, device_handle)),
      properties(queue_info<cl_command_queue_properties>(api, handle, CL_QUEUE_PROPERTIES)) {}

std::shared_ptr<Queue> Queue::adopt(const Api& api, cl_command_queue handle) {
  if (handle == nullptr || queue_info<cl_device_id>(api, handle, CL_QUEUE_DEVICE) == nullptr) return nullptr;
  auto queue = std::make_shared<Queue>(api, handle);
  enrol(queue, queue->properties);
  return queue;
}

void Queue::enrol(const std::shared_ptr<Queue>& queue, cl_command_queue_properties application_properties) {
  recorder().append(format::Queue{{}, queue->id, queue->device.record.id, application_properties});
  // A command buffer may still hold a released queue, and enqueue on it.
  per_process<LiveQueues>().add(queue, [](const std::shared_ptr<Queue>& other) {
    return other->is_released && other->in_flight_ == 0 && other.use_count() <= 2;
  });
  handles<Queue>().add(queue->handle, queue);
}

void Watch::hold(Hazard hazard) {
  if (!hazard) return;
  if (!sequel) sequel = std::make_unique<Sequel>();
  sequel->hazards.push_back(std::move(hazard));
}

void Queue::watch(Event event, Watch watch) {
  const std::lock_guard lock(mutex_);
  arrivals_.push_back({std::move(event), std::move(watch)});
  in_flight_.store(in_flight_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

void Queue::collect(bool wait) {
  if (in_flight_.load(std::memory_order_acquire) == 0 ||
      is_collecting_.exchange(true, std::memory_order_acquire))
    return;
  const NoCancellation no_cancellation;
  {
    const std::lock_guard lock(mutex_);
    std::ranges::move(arrivals_, std::back_inserter(pending_));
    arrivals_.clear();
  }
  const size_t count = pending_.size();
  const size_t searched_in_vain = record_ended(wait);
  const std::lock_guard lock(mutex_);
  const size_t left = in_flight_.load(std::memory_order_relaxed) - (count - pending_.size());
  in_flight_.store(left, std::memory_order_release);
  // An out-of-order queue is searched whole, so the searches must thin out as it grows.
  due_at_.store(left + kBatch + searched_in_vain, std::memory_order_relaxed);
  is_collecting_.store(false, std::memory_order_release);
}

// Returns how many unfinished commands it had to step over.
size_t Queue::record_ended(bool wait) {
  const bool is_in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  size_t stepped_over = 0;
  TimingLog timings;
  for (size_t left = pending_.size(); left > 0; --left, pending_.pop_front()) {
    Pending& pending = pending_.front();
    cl_int status = InCallback::is_for(pending.event.get()) ? CL_RUNNING : pending.event.status();
    if (status > CL_COMPLETE && wait) {
      timings.write();  // it may never end
      pending.event.wait();
      status = std::min(pending.event.status(), CL_COMPLETE);
    }
    // Intel's driver reports a command that it cancelled as complete, and owns up only when it is waited for.
    if (status == CL_COMPLETE && has_cancelled_commands) status = pending.event.wait();
    if (status > CL_COMPLETE) {
      if (is_in_order) break;
      pending_.push_back(std::move(pending));
      ++stepped_over;
      continue;
    }
    const Watch& watch = pending.watch;
    if (watch.command != Watch::kNotTimed) timings.add(timing_of(pending.event, status, watch.command));
    if (watch.sequel && watch.sequel->ending)
      contain_failure([&] { watch.sequel->ending(pending.event, status); });
  }
  timings.write();
  return stepped_over;
}

bool Queue::harvest_all() {
  const auto queues = per_process<LiveQueues>().list();
  for (const auto& queue : *queues) queue->harvest();
  return std::ranges::all_of(*queues, [](const auto& queue) { return queue->in_flight_ == 0; });
}

bool Queue::is_any_being_called() {
  return std::ranges::any_of(*per_process<LiveQueues>().list(), &Queue::is_being_called);
}

bool Queue::is_any_held_in(cl_context context) {
  return std::ranges::any_of(*per_process<LiveQueues>().list(), [&](const auto& queue) {
    return queue->context == context && !queue->is_released;
  });
}

void Queue::flush_unless_released() {
  // Announced first, so that a thread about to release the queue waits in await_flush.
  is_flushing_ = true;
  if (!is_released && (properties & CL_QUEUE_ON_DEVICE) == 0) api.clFlush(handle);
  is_flushing_ = false;
}

void Queue::await_flush() const {
  while (is_flushing_ && !InCallback::now()) std::this_thread::yield();
}

void Queue::drain_all() {
  const auto queues = per_process<LiveQueues>().list();
  // A command may depend on one that nobody has flushed yet.
  if (queues->size() > 1) {
    for (const auto& queue : *queues) queue->flush_unless_released();
  }
  for (const auto& queue : *queues) {
    while (true) {
      const bool is_called = queue->is_being_called();
      queue->collect(true);
      if (!is_called && queue->in_flight_ == 0) break;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }
}

cl_uint Queue::references_to(cl_event event) {
  const auto handle_of = [](const Pending& each) { return each.event.get(); };
  cl_uint count = 0;
  const auto queues = per_process<LiveQueues>().list();
  for (const auto& queue : *queues) {
    const std::lock_guard lock(queue->mutex_);
    count += std::ranges::count(queue->arrivals_, event, handle_of);
    if (!queue->is_collecting_) count += std::ranges::count(queue->pending_, event, handle_of);
  }
  return count;
}

}  // namespace clc::layer
