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

// Puts this thread on a side for its lifetime.
class OnSide {
 public:
  explicit OnSide(Side side) : outer_(std::exchange(current_, side)) {}
  OnSide(const OnSide&) = delete;
  OnSide& operator=(const OnSide&) = delete;
  ~OnSide() { current_ = outer_; }

  static Side now() { return current_; }

 private:
  static inline thread_local Side current_ = Side::kApplication;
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
