#pragma once

#include <deque>

#include "launch/chain/span.hpp"
#include "launch/rules.hpp"

namespace clc {

using format::Area;

// Memory that the capture knows at one point of a chain. Here and below, an Area is of an allocation.
struct ChainCheck {
  bool is_final = false;  // or else the application read it back
  Area area;
  MemoryRange range;                         // `after` is what to expect, and `name` says where and when
  const CapturedLaunch* typed_by = nullptr;  // the latest launch that took the memory as an argument
  std::string argument;                      // its name there

  Standard standard(const Rules& rules) const;
};

struct ChainStep {
  enum class Kind : uint8_t { kLaunch, kWrite, kFill, kCopy, kRead, kWait, kOnlyCheck };

  Kind kind = Kind::kOnlyCheck;
  const CapturedLaunch* launch = nullptr;
  Area source;
  Area target;
  StoredBytes bytes;  // of a write
  std::string pattern;
  std::vector<ChainCheck> checks;  // once the step has ended
};

// A span of launches with all that happens between them, as replay and reproducers run it.
struct Chain {
  // `reader` must outlive it. Throws CannotChain, or format::Unreadable. A result that is held against
  // something else `needs_outputs` no more, and all that its launches reach is checked at the end.
  Chain(CaptureTypes& types, const format::ContentReader& reader, const ChainSpan& span,
        bool needs_outputs = true);
  // One launch, between its snapshot's two halves. The loads are its regions, in their order, and the checks
  // are its ranges.
  Chain(CaptureTypes& types, const format::ContentReader& reader, format::LaunchRef launch,
        bool needs_outputs);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  const format::Process& process;
  std::vector<ChainStep> loads;  // the starting memory
  std::vector<ChainStep> steps;
  size_t lead_in = 0;  // the steps before the span's first launch

  std::string why_unverifiable;
  std::string unchecked;  // of launches that could be wrong though every check passes, or that are cut off
  std::string doubt;      // why a difference proves nothing
  // Bytes that changed between two snapshots in an unknown way, and are written as they were captured.
  uint64_t inferred_writes = 0;

  // In the order of the steps, and fewer than the span's if the chain breaks off. A launch without a snapshot
  // has ranges too, but they hold no bytes. Of many allocations that no argument points into, each is among
  // the ranges of only the first such launch to reach it.
  std::deque<CapturedLaunch> launches;
  // What those stand on. Launches with an equal Reach share the snapshot of the first.
  std::deque<std::pair<format::Launch, format::Snapshot>> outlined;
  // Why the capture lacks final memory that would be checked here.
  std::string lacks_final_memory;
};

}  // namespace clc
