#pragma once

#include "replay/worker/sanitizer/reach.hpp"

namespace clc::replay {

// A copy of all that a launch may change.
class SavedMemory {
 public:
  enum class Likeness : uint8_t { kIdentical, kWithinRounding, kDifferent };

  SavedMemory(DeviceMemory& memory, const Reach& reach, bool with_allocations);

  void restore() const;
  // Restores it, and runs the launch.
  RunTime run_from_here(ReadyLaunch& launch) const;
  // None for a range that the launch cannot change.
  ByteView bytes_of(const MemoryRange& range) const;
  // To what the device holds now.
  Likeness likeness(const Rules& rules) const;
  // Whether it is what the launch's snapshot has for its result.
  bool is_as_captured() const;

 private:
  struct Part {
    Area area;
    const MemoryRange* range = nullptr;
    std::vector<std::byte> bytes;
  };

  DeviceMemory& memory_;
  const CapturedLaunch& launch_;
  std::vector<Part> parts_;
};

}  // namespace clc::replay
