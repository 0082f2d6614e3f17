#pragma once

#include <pthread.h>

#include <cstdint>
#include <utility>

namespace clc::layer {

// For whom a thread is working.
enum class Side : uint8_t {
  kApplication,
  kLayer,         // our code, and the driver's where we called it for ourselves
  kLayerWaiting,  // the same, in a wait for the device
  kDriver,        // in a call that the application made
};

struct ThreadState {
  // In a shared library each look-up is a call, so a hook makes one and passes it on.
  static ThreadState& own() {
    static thread_local ThreadState state;
    ThreadState* address = &state;
    asm("" : "+r"(address));  // or the compiler would repeat the call in place of keeping the address
    return *address;
  }

  Side side = Side::kApplication;
  int hook_depth = 0;
  uint32_t lane_number = 0;          // 0 until it needs one
  bool awaits_retry = false;         // of a call that failed
  bool has_asked_for_times = false;  // of a command, since its last wait
};

// Puts this thread on a side for its lifetime.
class OnSide {
 public:
  explicit OnSide(Side side, ThreadState& thread = ThreadState::own())
      : thread_(thread), outer_(std::exchange(thread.side, side)) {}
  OnSide(const OnSide&) = delete;
  OnSide& operator=(const OnSide&) = delete;
  ~OnSide() { thread_.side = outer_; }

  static Side now() { return ThreadState::own().side; }

 private:
  ThreadState& thread_;
  Side outer_;
};

// Puts off pthread_cancel for its lifetime. Our sleeps, waits and writes are cancellation points where the
// application expects none, and would leave locks held and records half made.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &outer_); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(outer_, nullptr); }

 private:
  int outer_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace clc::layer
