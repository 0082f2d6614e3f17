#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace clc::replay {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

enum class Stage : uint8_t { kPreparing, kBuilding, kSpecializing, kRunning };

// What a worker is doing. It lives in memory shared with the parent, which times the stages by it and still
// has it after a crash.
struct Activity {
  std::atomic<double> since = seconds_now();
  std::atomic<Stage> stage = Stage::kPreparing;
  std::atomic<uint32_t> variant = 0;

  void enter(Stage next) {
    since = seconds_now();
    stage = next;
  }
};

}  // namespace clc::replay
