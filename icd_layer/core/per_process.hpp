#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace clc::layer {

// Has the child of a fork clear `instance`.
void forget_at_fork(std::atomic<void*>& instance);

template <typename T>
[[gnu::noinline]] T& create_once(std::atomic<void*>& instance) {
  void* existing = nullptr;
  auto made = std::make_unique<T>();
  if (!instance.compare_exchange_strong(existing, made.get())) return *static_cast<T*>(existing);
  forget_at_fork(instance);
  return *made.release();
}

// The one T of this process. It is never destroyed, because exit handlers still call OpenCL. The child of a
// fork gets a new one, and so inherits neither its parent's capture nor a held lock.
template <typename T>
T& per_process() {
  static std::atomic<void*> instance;
  void* const existing = instance.load(std::memory_order_acquire);
  return existing != nullptr ? *static_cast<T*>(existing) : create_once<T>(instance);
}

// Changes in the child of a fork, where thread-local caches must start again. Never 0.
inline uint32_t process_generation = 1;

uint32_t this_thread_id();

}  // namespace clc::layer
