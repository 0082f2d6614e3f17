#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "icd_layer/core/callbacks.hpp"
#include "icd_layer/core/per_process.hpp"

namespace clc::layer {

// Keeps other threads from enqueuing while one takes a snapshot. Passing an open gate takes no lock.
// A driver's callback waits at it only briefly, because the snapshot may be waiting for that callback.
class Gate {
 public:
  // Counts in `counter` for its lifetime, and begins only while the gate is open. So whoever closes the gate
  // and then reads the counter as 0 knows that it stays 0.
  class Pass {
   public:
    explicit Pass(std::atomic<uint32_t>& counter) : Pass(counter, [] {}) {}
    // What `announce` does, once the counter is raised, is seen by whoever closes the gate next.
    template <typename Announce>
    Pass(std::atomic<uint32_t>& counter, Announce announce);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() { counter_.fetch_sub(1, std::memory_order_release); }

   private:
    std::atomic<uint32_t>& counter_;
  };

  // Closes the gate for its lifetime, unless a callback had to give up waiting for its turn.
  class Closure {
   public:
    Closure();
    Closure(const Closure&) = delete;
    Closure& operator=(const Closure&) = delete;
    ~Closure();
    bool holds() const { return holds_; }

   private:
    bool holds_ = false;
  };

  // Something may write memory that cannot be named, so no earlier snapshot may stand in for a read.
  void note_unseen_writes() {
    if (!has_unseen_writes_.load(std::memory_order_relaxed)) has_unseen_writes_ = true;
  }
  void expect_unseen_writes_for_ever() { always_has_unseen_writes_ = true; }
  // For the holder of the gate: a number that has changed if there were such writes since the last call.
  uint64_t write_epoch();

 private:
  bool wait_until_open(std::unique_lock<std::mutex>& lock);
  [[gnu::noinline]] std::unique_lock<std::mutex> await_turn();

  std::atomic<uint32_t> holder_ = 0;
  std::atomic<bool> has_unseen_writes_ = false;
  std::atomic<bool> always_has_unseen_writes_ = false;
  uint64_t write_epoch_ = 1;
  std::mutex mutex_;
  std::condition_variable opened_;
};

inline Gate& gate() { return per_process<Gate>(); }

template <typename Announce>
Gate::Pass::Pass(std::atomic<uint32_t>& counter, Announce announce) : counter_(counter) {
  Gate& the_gate = gate();
  ++counter_;
  announce();
  if (const uint32_t holder = the_gate.holder_; holder == 0 || holder == this_thread_id()) [[likely]]
    return;
  --counter_;
  const std::unique_lock lock = the_gate.await_turn();
  ++counter_;
  announce();
}

// Polls, for what should be over in moments but may never be. Returns whether it came to hold.
template <typename Condition>
bool wait_briefly_until(Condition holds, std::chrono::milliseconds patience = std::chrono::milliseconds(20)) {
  const NoCancellation no_cancellation;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

}  // namespace clc::layer
