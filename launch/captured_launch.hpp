#pragma once

#include "launch/memory_ranges.hpp"

namespace clc {

// One launch of a capture, as every tool understands it.
class CapturedLaunch {
 public:
  // `reader` is that of the launch's process, and must outlive this.
  CapturedLaunch(CaptureTypes& types, const format::ContentReader& reader, format::LaunchRef reference,
                 RegionChoice others = std::nullopt);

  // Why no device can run it again; empty if one may.
  std::string why_cannot_run() const;
  // Why a run's result can be held against nothing; empty if it can.
  std::string why_unverifiable(bool needs_outputs = true) const;
  // Why a result that differs proves nothing, though one that agrees is right.
  std::optional<std::string> doubt() const {
    auto own = own_doubt();
    return own ? own : process.concurrent_writer(launch);
  }
  // The part of that which needs no other launch's record.
  std::optional<std::string> own_doubt() const;
  Access access_to(const MemoryRange& range) const {
    return range.argument ? arguments.at(*range.argument).access : Access::kAny;
  }
  // By its parameter's qualifiers, and its memory's flags.
  bool may_write(const MemoryRange& range) const;
  // As an argument, in a value, or in memory before or after. `target` must have an address.
  bool holds_pointer_into(const format::Memory& target) const;

  const format::Process& process;
  const format::Launch& launch;
  const format::Kernel& kernel;
  const format::Program* const program;  // null for a native kernel
  const std::vector<TypedArgument> arguments;
  const std::vector<format::Caveat> caveats;
  const std::vector<MemoryRange> ranges;
};

// Why the launch has no snapshot, or only its inputs; empty if it has a whole one. It needs no types.
std::string snapshot_gap(const format::Process& process, const format::Launch& launch);

// Whether its snapshot shows it changing memory. A damaged one does not.
bool changes_memory(format::LaunchRef reference);

}  // namespace clc
