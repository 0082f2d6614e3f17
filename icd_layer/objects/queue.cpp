#include "icd_layer/objects/queue.hpp"

#include <thread>

#include "icd_layer/objects/queue_lists.hpp"

namespace clc::layer {
namespace {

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

Queue* Queue::adopt(const Api& api, cl_command_queue handle) {
  if (handle == nullptr || queue_info<cl_device_id>(api, handle, CL_QUEUE_DEVICE) == nullptr) return nullptr;
  auto queue = std::make_shared<Queue>(api, handle);
  enrol(queue, queue->properties);
  return queue.get();
}

void Queue::enrol(const std::shared_ptr<Queue>& queue, cl_command_queue_properties application_properties) {
  recorder().append(format::Queue{{}, queue->id, queue->device.record.id, application_properties});
  queue_lists().add(queue);
  // Nothing else may ever ask for the commands of queues that were released before they ended.
  harvest_all_in_turn();
  handles<Queue>().add(queue->handle, queue);
}

void Watch::hold(Hazard hazard) {
  if (!hazard) return;
  if (!sequel) sequel = std::make_unique<Sequel>();
  sequel->hazards.push_back(std::move(hazard));
}

void Queue::watch(Event&& event, Watch&& watch) {
  const std::lock_guard lock(mutex_);
  if (watch.sequel) {
    ++sequels_;
    ++queue_lists().sequels;
  }
  arrivals_.push_back({std::move(event), std::move(watch)});
  in_flight_.store(in_flight_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

size_t Queue::collect(Search search) {
  if (in_flight_.load(std::memory_order_acquire) == 0 ||
      is_collecting_.exchange(true, std::memory_order_acquire))
    return 0;
  const NoCancellation no_cancellation;
  {
    const std::lock_guard lock(mutex_);
    for (Pending& arrival : arrivals_) {
      const bool is_apart = arrival.watch.sequel && !is_in_order();
      if (is_apart && !out_of_order_sequels_) out_of_order_sequels_.emplace();
      (is_apart ? *out_of_order_sequels_ : pending_).push_back(std::move(arrival));
    }
    arrivals_.clear();
  }
  const auto count_pending = [&] {
    return pending_.size() + (out_of_order_sequels_ ? out_of_order_sequels_->size() : 0);
  };
  const size_t count = count_pending();
  size_t searched_in_vain = record_ended(pending_, search);
  if (out_of_order_sequels_)
    searched_in_vain += record_ended(*out_of_order_sequels_, std::max(search, Search::kFull));
  const std::lock_guard lock(mutex_);
  const size_t left = in_flight_.load(std::memory_order_relaxed) - (count - count_pending());
  in_flight_.store(left, std::memory_order_release);
  // An out-of-order queue is searched whole, so the searches must thin out as it grows.
  if (search != Search::kBrief) due_at_.store(left + kBatch + searched_in_vain, std::memory_order_relaxed);
  is_collecting_.store(false, std::memory_order_release);
  return searched_in_vain;
}

// Returns how many unfinished commands it had to step over.
size_t Queue::record_ended(std::deque<Pending>& commands, Search search) {
  size_t stepped_over = 0;
  TimingLog timings;
  const bool is_in_callback = InCallback::now();
  for (size_t left = commands.size(); left > 0; --left, commands.pop_front()) {
    Pending& pending = commands.front();
    cl_int status =
        is_in_callback && InCallback::is_for(pending.event.get()) ? CL_RUNNING : pending.event.status();
    if (status > CL_COMPLETE && search == Search::kWaiting) {
      timings.write();  // it may never end
      pending.event.wait();
      status = std::min(pending.event.status(), CL_COMPLETE);
    }
    // Intel's driver reports a command that it cancelled as complete, and owns up only when it is waited for.
    if (status == CL_COMPLETE && has_cancelled_commands) status = pending.event.wait();
    if (status > CL_COMPLETE) {
      if (is_in_order() || search == Search::kBrief) break;
      commands.push_back(std::move(pending));
      ++stepped_over;
      continue;
    }
    const Watch& watch = pending.watch;
    if (watch.command != Watch::kNotTimed) timings.add(timing_of(pending.event, status, watch.command));
    if (!watch.sequel) continue;
    if (watch.sequel->ending) contain_failure([&] { watch.sequel->ending(pending.event, status); });
    --sequels_;
    --queue_lists().sequels;
  }
  timings.write();
  return stepped_over;
}

void Queue::enlist() { queue_lists().enlist(*this); }

bool Queue::harvest_all() {
  // A few idle queues cost less to visit than to list again.
  constexpr size_t kMostIdleListed = 4;
  const auto queues = queue_lists().busy();
  size_t in_vain = 0;
  size_t idle = 0;
  for (const auto& queue : *queues) {
    in_vain += queue->harvest();
    const bool is_idle = queue->in_flight_ == 0;
    ++(is_idle ? idle : in_vain);
  }
  queue_lists().debt.store(static_cast<int64_t>(in_vain), std::memory_order_relaxed);
  if (idle > kMostIdleListed) queue_lists().drop_idle();
  return idle == queues->size();
}

void Queue::harvest_all_in_turn() {
  constexpr int64_t kAlwaysAffordable = 64;
  constexpr int64_t kEarnedByCall = 4;
  std::atomic<int64_t>& debt = queue_lists().debt;
  if (debt.load(std::memory_order_relaxed) <= kAlwaysAffordable) return void(harvest_all());
  debt.fetch_sub(kEarnedByCall, std::memory_order_relaxed);
  const auto queues = queue_lists().busy();
  const bool are_few = queues->size() <= kAlwaysAffordable;
  if (InCallback::now() || (!are_few && queue_lists().sequels == 0)) return;
  for (const auto& queue : *queues) {
    if (are_few || queue->sequels_ > 0) queue->collect(Search::kBrief);
  }
}

bool Queue::is_any_being_called() {
  return std::ranges::any_of(*queue_lists().busy(), &Queue::is_being_called);
}

bool Queue::are_all_idle() {
  return std::ranges::none_of(*queue_lists().busy(), [](const auto& queue) {
    return queue->is_being_called() || queue->in_flight_ > 0;
  });
}

bool Queue::is_any_held_in(cl_context context) {
  return std::ranges::any_of(queue_lists().all(), [&](const auto& queue) {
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
  // A command may depend on one that nobody has flushed yet.
  for (const auto& queue : queue_lists().take_unflushed()) queue->flush_unless_released();
  const auto queues = queue_lists().busy();
  for (const auto& queue : *queues) {
    while (true) {
      const bool is_called = queue->is_being_called();
      queue->collect(Search::kWaiting);
      if (!is_called && queue->in_flight_ == 0) break;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }
  harvest_all();
}

cl_uint Queue::references_to(cl_event event) {
  const auto handle_of = [](const Pending& each) { return each.event.get(); };
  cl_uint count = 0;
  const auto queues = queue_lists().busy();
  for (const auto& queue : *queues) {
    const std::lock_guard lock(queue->mutex_);
    count += std::ranges::count(queue->arrivals_, event, handle_of);
    if (queue->is_collecting_) continue;
    count += std::ranges::count(queue->pending_, event, handle_of);
    if (queue->out_of_order_sequels_)
      count += std::ranges::count(*queue->out_of_order_sequels_, event, handle_of);
  }
  return count;
}

}  // namespace clc::layer
