#pragma once

#include <functional>

#include "icd_layer/core/side.hpp"

// The application's code that a driver runs.
namespace clc::layer {

// Marks this thread as running the application's code on a driver's behalf.
class InCallback {
 public:
  explicit InCallback(const void* event = nullptr) : event_(event), outer_(std::exchange(innermost_, this)) {}
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback() { innermost_ = outer_; }

  static bool now() { return innermost_ != nullptr; }
  // rusticl holds an event's lock while it calls back, so asking about that event would deadlock.
  static bool is_for(const void* event) {
    const InCallback* callback = innermost_;
    while (callback != nullptr && callback->event_ != event) callback = callback->outer_;
    return callback != nullptr;
  }

 private:
  static inline thread_local const InCallback* innermost_ = nullptr;
  const void* event_;
  const InCallback* outer_;
  const OnSide side_{Side::kApplication};
};

// A driver may call back from within a status query or a release. If that call is the layer's, the
// application never made it, and this thread may hold the very lock that the callback takes.
inline bool must_hand_callback_on() {
  return OnSide::now() == Side::kLayer || OnSide::now() == Side::kLayerWaiting;
}

// Runs `callback` here, or if it must be handed on, on a thread of ours, as a driver's own thread would
// have. Those run in the order given. `event` is what it is about, if anything.
void call_application(std::function<void()> callback, const void* event = nullptr);

// Waits only briefly for it, so `work` may need a lock that this thread's caller is waiting on.
void hand_on(std::function<void()> work);

// Detached, and deaf to signals, which are the application's.
void start_own_thread(std::function<void()> work);

}  // namespace clc::layer
