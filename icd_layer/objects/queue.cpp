#include "icd_layer/objects/queue.hpp"

#include <set>
#include <thread>

#include "icd_layer/objects/queue_lists.hpp"

namespace clc::layer {
namespace {

template <typename T>
T queue_info(const Api& api, cl_command_queue handle, cl_command_queue_info name) {
  return query<T>(api.clGetCommandQueueInfo, handle, name);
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
  const uint64_t number = watched_.load(std::memory_order_relaxed);
  watched_.store(number + 1, std::memory_order_relaxed);
  arrivals_.push_back({std::move(event), std::move(watch), number});
  in_flight_.store(in_flight_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

void Queue::enlist() { queue_lists().enlist(*this); }

bool Queue::collect_all(Search search, Waited waited) {
  // A few idle queues cost less to visit than to list again.
  constexpr size_t kMostIdleListed = 4;
  const auto queues = queue_lists().busy();
  size_t in_vain = 0;
  size_t idle = 0;
  for (const auto& queue : *queues) {
    if (!InCallback::now()) in_vain += queue->collect(search, waited);
    const bool is_idle = queue->in_flight_ == 0;
    ++(is_idle ? idle : in_vain);
  }
  queue_lists().debt.store(static_cast<int64_t>(in_vain), std::memory_order_relaxed);
  if (idle > kMostIdleListed) queue_lists().drop_idle();
  return idle == queues->size();
}

void Queue::harvest_all_in_turn(Waited waited) {
  constexpr int64_t kAlwaysAffordable = 64;
  constexpr int64_t kEarnedByCall = 4;
  std::atomic<int64_t>& debt = queue_lists().debt;
  if (debt.load(std::memory_order_relaxed) <= kAlwaysAffordable)
    return void(collect_all(Search::kFull, waited));
  debt.fetch_sub(kEarnedByCall, std::memory_order_relaxed);
  const auto queues = queue_lists().busy();
  const bool are_few = queues->size() <= kAlwaysAffordable;
  if (InCallback::now() || (!are_few && queue_lists().sequels == 0)) return;
  for (const auto& queue : *queues) {
    if (are_few || queue->sequels_ > 0) queue->collect(Search::kBrief, waited);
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

size_t Queue::count_all_in_flight() {
  size_t count = 0;
  const auto queues = queue_lists().busy();
  for (const auto& queue : *queues) count += queue->in_flight_;
  return count;
}

bool Queue::is_any_held_in(cl_context context) {
  return std::ranges::any_of(queue_lists().all(), [&](const auto& queue) {
    return queue->context == context && !queue->is_released;
  });
}

void Queue::call_unless_released(cl_int(CL_API_CALL* function)(cl_command_queue)) {
  // Announced first, so that a thread about to release the queue waits.
  is_in_our_call_ = true;
  if (!is_released && (properties & CL_QUEUE_ON_DEVICE) == 0) function(handle);
  is_in_our_call_ = false;
}

bool Queue::take_over_release() {
  while (is_in_our_call_ && !InCallback::now()) std::this_thread::yield();
  if (in_flight_ == 0) return false;
  {
    // What the release would have done.
    const OnSide side(Side::kDriver);
    if (!device.quirks.queue_release_waits || InCallback::now()) {
      api.clFlush(handle);
    } else if (api.clFinish(handle) == CL_SUCCESS) {
      ended_before_ = watched_.load();
    }
  }
  harvest();
  const std::lock_guard lock(mutex_);
  return in_flight_ > 0 && !std::exchange(owes_release_, true);
}

bool Queue::is_any_release_owed() {
  return std::ranges::any_of(*queue_lists().busy(), [](const auto& queue) {
    const std::lock_guard lock(queue->mutex_);
    return queue->owes_release_ && !queue->is_overdue_;
  });
}

bool Queue::drain_all(Patience& patience) {
  const auto is_busy = [](const auto& queue) { return queue->is_being_called() || queue->in_flight_ > 0; };
  std::set<std::shared_ptr<Queue>> used;
  size_t fewest = SIZE_MAX;
  for (Polling polling(patience.allowance());;) {
    const bool is_called = is_any_being_called();
    // A command may depend on one that nobody has flushed yet.
    for (const auto& queue : queue_lists().take_unflushed()) {
      queue->call_unless_released(queue->api.clFlush);
      used.insert(queue);
    }
    if (harvest_all() && !is_called) break;
    const auto queues = queue_lists().busy();
    if (std::ranges::any_of(*queues, [&](const auto& queue) { return queue->is_overdue_ && is_busy(queue); }))
      return false;
    if (const size_t left = count_all_in_flight(); left < fewest) {
      fewest = left;
      polling.note_progress();
    }
    if (polling.pause()) continue;
    for (const auto& queue : *queues) queue->is_overdue_ = is_busy(queue);
    patience.note_run_out();
    return false;
  }
  // Only a wait makes what the commands wrote visible to the host.
  for (const auto& queue : used) queue->call_unless_released(queue->api.clFinish);
  return true;
}

bool Queue::await_alone(const Event& event, Patience& patience) {
  const OnSide side(Side::kLayerWaiting);
  api.clFlush(handle);
  for (const Polling polling(patience.allowance()); event.status() > CL_COMPLETE;) {
    if (polling.pause()) continue;
    is_overdue_ = true;
    patience.note_run_out();
    return false;
  }
  return true;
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
    if (queue->scout_) count += queue->scout_->references_to(event);
    if (queue->out_of_order_sequels_)
      count += std::ranges::count(*queue->out_of_order_sequels_, event, handle_of);
  }
  return count;
}

}  // namespace clc::layer
