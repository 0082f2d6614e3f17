#include "icd_layer/tracing/unwinder.hpp"

#include <unwind.h>

#include <array>

namespace clc::layer {
namespace {

constexpr size_t kDeepestStack = 128;
constexpr size_t kMostTurns = 1 << 18;

uint64_t key_after(uint64_t key, uintptr_t address) {
  key = (key ^ address) * 0x9e3779b97f4a7c15;
  return key ^ key >> 29;
}

[[gnu::no_sanitize_address]] uintptr_t word_at(const uintptr_t* place) { return *place; }

struct Unwinding {
  static _Unwind_Reason_Code add(_Unwind_Context* context, void* data) {
    auto& self = *static_cast<Unwinding*>(data);
    const uintptr_t address = _Unwind_GetIP(context);
    if (address == 0 || self.depth == kDeepestStack) return _URC_END_OF_STACK;
    // Where x86 keeps it. A stack that has it elsewhere is unwound each time.
    const uintptr_t place = _Unwind_GetCFA(context) - sizeof address;
    if (place < self.anchor && self.depth == 0) return _URC_NO_REASON;
    self.places[self.depth] = reinterpret_cast<const uintptr_t*>(place);
    self.is_in_place &= word_at(self.places[self.depth]) == address;
    self.addresses[self.depth++] = reinterpret_cast<void*>(address);
    return _URC_NO_REASON;
  }

  uintptr_t anchor = 0;
  size_t depth = 0;
  bool is_in_place = true;
  std::array<void*, kDeepestStack> addresses{};
  std::array<const uintptr_t*, kDeepestStack> places{};
};

}  // namespace

uint32_t Unwinder::identify(const Enrol& enrol) {
  const auto anchor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  for (auto turn = turns_.find(anchor); turn != turns_.end();
       turn = turns_.find(key_after(turn->first, word_at(turn->second.place)))) {
    if (turn->second.place == nullptr) return turn->second.stack;
  }
  uint32_t stack = unwind(anchor, enrol);
  asm("" : "+r"(stack));  // a tail call would give up the frame that the anchor is in
  return stack;
}

uint32_t Unwinder::unwind(uintptr_t anchor, const Enrol& enrol) {
  Unwinding found{anchor};
  _Unwind_Backtrace(&Unwinding::add, &found);
  const uint32_t stack = enrol(std::span(found.addresses).first(found.depth));
  if (!found.is_in_place) return stack;
  if (turns_.size() > kMostTurns) turns_.clear();
  uint64_t key = anchor;
  for (size_t level = 0; level < found.depth; ++level) {
    turns_[key] = {found.places[level]};
    key = key_after(key, reinterpret_cast<uintptr_t>(found.addresses[level]));
  }
  turns_[key] = {nullptr, stack};
  return stack;
}

}  // namespace clc::layer
