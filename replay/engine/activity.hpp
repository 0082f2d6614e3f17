#pragma once

#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <cstdint>

#include "common/base/error.hpp"

namespace clc::replay {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

enum class Stage : uint8_t { kPreparing, kBuilding, kSpecializing, kRunning };

// What a worker is doing. It lives in memory shared with the engine, which times the stages by it and still
// has it after a crash.
struct Activity {
  std::atomic<double> since = seconds_now();
  std::atomic<Stage> stage = Stage::kPreparing;
  std::atomic<uint32_t> variant = 0;
  std::atomic<double> allowance = 0;          // seconds beyond the timeout, where many kernels run in one go
  std::atomic<uint64_t> launch = UINT64_MAX;  // of a chain, where one launch runs alone
  std::atomic<double> limit = 0;              // seconds in place of the timeout, unless 0
  std::atomic<bool> is_perturbed =
      false;  // in its inputs or its operations; then a death is no verdict on the launch

  void enter(Stage next) {
    since = seconds_now();
    stage = next;
  }
};

// Maps the Activity that a memory file holds. Throws Error.
inline Activity* map_activity(int descriptor) {
  void* memory = mmap(nullptr, sizeof(Activity), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) fail_errno("cannot share memory with a worker");
  return static_cast<Activity*>(memory);
}

}  // namespace clc::replay
