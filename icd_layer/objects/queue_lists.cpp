#include "icd_layer/objects/queue_lists.hpp"

namespace clc::layer {

void QueueLists::WeakList::add(std::weak_ptr<Queue> queue) {
  if (queues.size() >= next_sweep) {
    std::erase_if(queues, [](const auto& each) { return each.expired(); });
    next_sweep = 2 * queues.size() + 64;
  }
  queues.push_back(std::move(queue));
}

QueueLists::List QueueLists::WeakList::living() const {
  List list;
  for (const auto& each : queues) {
    if (auto queue = each.lock()) list.push_back(std::move(queue));
  }
  return list;
}

void QueueLists::add(const std::shared_ptr<Queue>& queue) {
  const std::lock_guard lock(mutex_);
  all_.add(queue);
  released_.clear();
}

void QueueLists::keep_released(Queue& queue) {
  const std::lock_guard lock(mutex_);
  released_.insert(queue.shared_from_this());
}

void QueueLists::enlist(Queue& queue) {
  const std::lock_guard lock(mutex_);
  if (!queue.is_listed_) newly_busy_.push_back(queue.shared_from_this());
  if (!queue.is_unflushed_) unflushed_.add(queue.weak_from_this());
  queue.is_listed_ = queue.is_unflushed_ = true;
}

QueueLists::List QueueLists::all() {
  const std::lock_guard lock(mutex_);
  return all_.living();
}

std::shared_ptr<const QueueLists::List> QueueLists::busy() {
  const std::lock_guard lock(mutex_);
  if (!newly_busy_.empty()) {
    newly_busy_.insert(newly_busy_.begin(), busy_->begin(), busy_->end());
    busy_ = std::make_shared<List>(std::exchange(newly_busy_, {}));
  }
  return busy_;
}

void QueueLists::drop_idle() {
  const auto kept = std::make_shared<List>();
  const std::lock_guard lock(mutex_);
  for (const auto& queue : *busy_) {
    // Cleared first: a call that begins now either sees that, or is seen here.
    queue->is_listed_ = false;
    if (queue->is_being_called() || queue->in_flight_ > 0) kept->emplace_back(queue)->is_listed_ = true;
    if (queue->is_released) released_.insert(queue);
  }
  busy_ = kept;
}

QueueLists::List QueueLists::take_unflushed() {
  const std::lock_guard lock(mutex_);
  List taken;
  for (const auto& queue : std::exchange(unflushed_, {}).living()) {
    queue->is_unflushed_ = false;
    if (queue->is_being_called()) {
      queue->is_unflushed_ = true;
      unflushed_.add(queue);
    } else {
      taken.push_back(queue);
    }
  }
  return taken;
}

}  // namespace clc::layer
