#pragma once

#include <CL/cl.h>

#include <array>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "icd_layer/core/hazard.hpp"
#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {

// What the layer knows of any OpenCL object.
struct Object {
  // The first is a context, or in the child of a fork, whatever it makes or uses first.
  Object() { recorder().open(); }

  const Id id = recorder().new_id();
  std::atomic<bool> is_released = false;  // the application holds no reference
  std::atomic<bool> was_ever_released = false;
};

struct Context : Object {
  cl_context handle = nullptr;
  std::function<void()> unpin_loader;
  DestructorCallbacks destructor_callbacks;
};

// Finds our object for a driver's handle, and counts the application's references to it.
// A released object stays findable while another keeps it alive, since queries can hand it out again.
template <typename T>
class HandleTable {
 public:
  // Drivers reuse handles, so this replaces whatever was there.
  void add(const void* handle, std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    if (entries_.size() >= next_sweep_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.weak.expired(); });
      next_sweep_ = 2 * entries_.size() + 64;
    }
    Entry& entry = entries_[handle];
    if (entry.held) ++version_;
    entry = {object, object, 1};
  }

  // The handle now stands for an object of another kind.
  void forget(const void* handle) {
    std::shared_ptr<T> released_after_unlocking;
    const std::lock_guard lock(mutex_);
    if (auto entry = entries_.extract(handle)) released_after_unlocking = std::move(entry.mapped().held);
    ++version_;
  }

  // An object that the application holds, which is what keeps the pointer valid. Usually takes no lock.
  T* find(const void* handle) {
    Cached& cached = cache_[reinterpret_cast<uintptr_t>(handle) * 0x9e3779b97f4a7c15 >> 59];
    const uint64_t version = version_.load(std::memory_order_acquire);
    if (cached.handle == handle && cached.version == version) [[likely]]
      return cached.object;
    return look_up(handle, version, cached);
  }

  std::shared_ptr<T> share(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    return entry != entries_.end() ? entry->second.weak.lock() : nullptr;
  }

  void retain(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    if (entry == entries_.end() || !(entry->second.held = entry->second.weak.lock())) return;
    ++entry->second.references;
    entry->second.held->is_released = false;
  }

  // Returns the object if that was the application's last reference.
  std::shared_ptr<T> release(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    if (entry == entries_.end() || !entry->second.held || --entry->second.references > 0) return nullptr;
    ++version_;
    entry->second.held->is_released = true;
    return std::move(entry->second.held);
  }

 private:
  struct Entry {
    std::shared_ptr<T> held;
    std::weak_ptr<T> weak;
    uint32_t references = 0;
  };
  // No destructor: a thread's own would run before the exit handlers that still call OpenCL.
  struct Cached {
    const void* handle;
    T* object;
    uint64_t version;
  };
  static inline thread_local std::array<Cached, 32> cache_;

  [[gnu::noinline]] T* look_up(const void* handle, uint64_t version, Cached& cached) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    if (entry == entries_.end() || !entry->second.held) return nullptr;
    cached = {handle, entry->second.held.get(), version};
    return cached.object;
  }

  alignas(64) std::atomic<uint64_t> version_ = uint64_t{process_generation} << 48;
  alignas(64) std::mutex mutex_;
  std::unordered_map<const void*, Entry> entries_;
  size_t next_sweep_ = 64;
};

template <typename T>
HandleTable<T>& handles() {
  return per_process<HandleTable<T>>();
}

inline void record_creation(const Object& object, format::ObjectKind kind, uint64_t call_began_ns,
                            uint64_t call_ended_ns = recorder().now()) {
  recorder().append(
      format::LifetimeRecord{object.id, kind, false, call_began_ns, call_ended_ns - call_began_ns});
}

inline void record_release(Object& object, format::ObjectKind kind,
                           uint64_t call_began_ns = recorder().now()) {
  if (object.was_ever_released.exchange(true)) return;
  const uint64_t duration_ns = recorder().now() - call_began_ns;
  recorder().append(format::LifetimeRecord{object.id, kind, true, call_began_ns, duration_ns,
                                           kind == format::ObjectKind::kMemory ? stack_if_wanted() : 0});
}

}  // namespace clc::layer
