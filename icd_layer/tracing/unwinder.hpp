#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>

namespace clc::layer {

// Tells this thread's stack by its return addresses. Unwinding takes microseconds, so it is done once for
// each stack: after that, it is enough to find the same addresses in the same places. Not thread-safe.
class Unwinder {
 public:
  // It is given the addresses, innermost first, and returns a number for them.
  using Enrol = std::function<uint32_t(std::span<void* const>)>;

  [[gnu::noinline]] uint32_t identify(const Enrol& enrol);

 private:
  // Where the next return address stands, or at the stack's end, its number.
  struct Turn {
    const uintptr_t* place = nullptr;
    uint32_t stack = 0;
  };

  uint32_t unwind(uintptr_t anchor, const Enrol& enrol);

  std::unordered_map<uint64_t, Turn> turns_;  // by the anchor and the addresses so far
};

}  // namespace clc::layer
