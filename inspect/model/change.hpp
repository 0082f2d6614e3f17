#pragma once

#include "launch/captured_launch.hpp"

namespace clc::inspect {

// Which elements of each buffer to quote.
struct Window {
  uint64_t elements = 8;
  std::optional<uint64_t> from;  // by default the first that changed
};

// What a launch did to one range of its memory.
struct Change {
  MemoryRange range;
  std::optional<Comparison> comparison;  // none without the snapshot's second half
  uint64_t from = 0;
  std::vector<std::byte> before;  // whole elements, starting at `from`
  std::vector<std::byte> after;
  std::string damage;  // why it could not be read

  bool changed() const { return comparison && comparison->differing > 0; }
  // "changed 3 of 1,024 elements, the first at [17]"
  std::string summary() const;
  // "[17] 1, 2, 3, ..."
  std::string quote(ByteView elements) const;
};

// For all memory that the kernel can reach.
std::vector<Change> changes_of(const CapturedLaunch& launch, const Window& window);

}  // namespace clc::inspect
