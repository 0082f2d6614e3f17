#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace clc::layer {

// One reason why the device may be waiting for the host, for as long as this object lives. While there is
// any, the layer must not wait for the device. Default-constructed or moved from, it is none.
class Hazard {
 public:
  // An unsignalled user event, SVM atomics, a semaphore.
  static Hazard lasting();
  // A callback or a native kernel that is yet to return, and may need a lock. This waits at the gate: a
  // snapshot that found no hazard must end before one appears. So it is not for a thread with a Gate::Pass.
  static Hazard host_code();

  Hazard() = default;
  Hazard(Hazard&& other) noexcept : count_(std::exchange(other.count_, nullptr)) {}
  Hazard& operator=(Hazard other) noexcept {
    std::swap(count_, other.count_);
    return *this;
  }
  ~Hazard() {
    if (count_ != nullptr) --*count_;
  }

  explicit operator bool() const { return count_ != nullptr; }
  // For one whose end the layer would not see.
  void never_ends() && { count_ = nullptr; }

  static bool any_lasting();
  static bool any_host_code();
  static bool any() { return any_lasting() || any_host_code(); }

 private:
  explicit Hazard(std::atomic<uint32_t>& count) : count_(&count) { ++count; }

  std::atomic<uint32_t>* count_ = nullptr;
};

// An object's destructor callbacks. They may run on a driver's thread as soon as the application lets go of
// it, and are hazards from then on.
class DestructorCallbacks {
 public:
  // The callback holds `once_due` until it has returned.
  void add(std::shared_ptr<Hazard> once_due);
  // Returns whether there are any.
  bool fall_due();
  bool were_ever_added() const { return were_ever_added_; }

 private:
  std::atomic<bool> were_ever_added_ = false;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Hazard>> callbacks_;
};

}  // namespace clc::layer
