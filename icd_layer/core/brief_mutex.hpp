#pragma once

#include <atomic>
#include <thread>

#include "icd_layer/core/side.hpp"

namespace clc::layer {

// For locks that are held for tens of nanoseconds. Unlocking is a plain store, and a waiter sleeps only if
// the holder seems to have lost its core.
class BriefMutex {
 public:
  void lock() {
    if (is_locked_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      lock_slowly();
  }
  void unlock() { is_locked_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void lock_slowly() {
    constexpr int kSpins = 2000;
    for (int spin = 0;
         is_locked_.load(std::memory_order_relaxed) || is_locked_.exchange(true, std::memory_order_acquire);
         ++spin) {
      if (spin >= kSpins) {
        const NoCancellation no_cancellation;
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  }

  std::atomic<bool> is_locked_ = false;
};

}  // namespace clc::layer
