#include "icd_layer/core/gate.hpp"

namespace clc::layer {

bool Gate::wait_until_open(std::unique_lock<std::mutex>& lock) {
  constexpr std::chrono::milliseconds kCallbackPatience(200);
  const auto is_open = [&] { return holder_ == 0; };
  if (holder_ == this_thread_id()) return false;
  const NoCancellation no_cancellation;
  if (InCallback::now()) return opened_.wait_for(lock, kCallbackPatience, is_open);
  opened_.wait(lock, is_open);
  return true;
}

std::unique_lock<std::mutex> Gate::await_turn() {
  std::unique_lock lock(mutex_);
  if (!wait_until_open(lock)) note_unseen_writes();
  return lock;
}

uint64_t Gate::write_epoch() {
  if (has_unseen_writes_.exchange(false) || always_has_unseen_writes_) ++write_epoch_;
  return write_epoch_;
}

Gate::Closure::Closure() {
  Gate& the_gate = gate();
  std::unique_lock lock(the_gate.mutex_);
  holds_ = the_gate.wait_until_open(lock);
  if (holds_) the_gate.holder_ = this_thread_id();
}

Gate::Closure::~Closure() {
  if (!holds_) return;
  Gate& the_gate = gate();
  const std::lock_guard lock(the_gate.mutex_);
  the_gate.holder_ = 0;
  the_gate.opened_.notify_all();
}

}  // namespace clc::layer
