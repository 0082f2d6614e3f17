#include "launch/captured_launch.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/opencl/cl_names.hpp"
#include "launch/argument_text.hpp"

namespace clc {
namespace {

// Both are empty for a whole snapshot.
struct GapInSnapshot {
  std::string for_listing;
  std::string for_verdict;
};

GapInSnapshot gap_in_snapshot(const format::Process& process, const format::Launch& launch) {
  if (launch.snapshot == nullptr) {
    const std::string cause = process.why_no_snapshot(launch);
    return {cause, "it has no snapshot: " + cause};
  }
  if (launch.snapshot->outputs) return {};
  if (const auto omission = process.omissions.find(launch.number); omission != process.omissions.end()) {
    return {omission->second, "its outputs were not captured: " + omission->second};
  }
  if (launch.timing.state == format::State::kFailed) {
    return {"the launch failed",
            "it has no outputs: it failed in the application with " + error_name(launch.timing.error)};
  }
  return {"the capture ends before its outputs were read",
          "it has no outputs: the capture ends before the launch does"};
}

}  // namespace

CapturedLaunch::CapturedLaunch(CaptureTypes& types, const format::ContentReader& reader,
                               format::LaunchRef reference, RegionChoice others)
    : process(*reference.process),
      launch(*reference.launch),
      kernel(process.kernel_of(launch)),
      program(process.program_of(kernel)),
      arguments(types.arguments(process, launch)),
      caveats(types.caveats(process, launch)),
      ranges(memory_ranges(&reader, reference, arguments, std::move(others))) {}

std::string CapturedLaunch::why_cannot_run() const {
  if (launch.snapshot == nullptr) return gap_in_snapshot(process, launch).for_verdict;
  for (const format::Caveat& caveat : caveats) {
    if (caveat.effect == format::Effect::Skipped) return caveat.reason;
  }
  if (program == nullptr) return "a native kernel is the application's own code";
  for (const TypedArgument& argument : arguments) {
    if (argument.kind == TypedArgument::Kind::kUnset)
      return fmt::format("argument {} was never set", argument.name);
    if (argument.kind == TypedArgument::Kind::kForeign) {
      return fmt::format("argument {} is an object or pointer that the capture does not hold", argument.name);
    }
  }
  return "";
}

std::string CapturedLaunch::why_unverifiable(bool needs_outputs) const {
  if (!caveats.empty()) return caveats.front().reason;
  if (GapInSnapshot gap = gap_in_snapshot(process, launch); needs_outputs && !gap.for_verdict.empty())
    return std::move(gap.for_verdict);
  return ranges.empty() ? "the launch accesses no memory, so nothing was compared" : "";
}

bool CapturedLaunch::may_write(const MemoryRange& range) const {
  return access_to(range) != Access::kReadOnly && (range.memory->flags & CL_MEM_READ_ONLY) == 0;
}

bool CapturedLaunch::holds_pointer_into(const format::Memory& target) const {
  const auto is_in = [&](ByteView bytes) {
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
      if (load<uint64_t>(&bytes[at]) - target.address < target.size) return true;
    }
    return false;
  };
  const auto is_stored_in = [&](const StoredBytes& stored) {
    for (uint64_t at = 0; at < stored.size; at += format::kChunkSize) {
      if (is_in(stored.read(at, format::kChunkSize))) return true;
    }
    return false;
  };
  const auto in_argument = [&](const TypedArgument& each) {
    return each.memory == &target || is_in(bytes_of(each.bytes));
  };
  const auto in_range = [&](const MemoryRange& each) {
    return is_stored_in(each.before) || (each.after && is_stored_in(*each.after));
  };
  return std::ranges::any_of(arguments, in_argument) || std::ranges::any_of(ranges, in_range);
}

std::optional<std::string> CapturedLaunch::own_doubt() const {
  for (const MemoryRange& range : ranges) {
    const format::Memory& memory = *range.memory;
    if (!memory.variable.empty() && memory.build == kernel.build && holds_pointer_into(memory))
      return fmt::format("it holds a pointer to its program-scope variable {}, which replay cannot reproduce",
                         memory.variable);
    if (access_to(range) == Access::kWriteOnly || range.role == MemoryRange::Role::kOutOfReach) continue;
    if (std::string doubt = range.before.doubt_of_blanks(); !doubt.empty()) return doubt;
    // A right kernel may compute with the lanes that pad its input.
    if (access_to(range) == Access::kReadOnly && range.type->kind != Type::Kind::kStruct &&
        range.before.count(format::Mark::kUntouched) > 0)
      return fmt::format("it may read the part of {} that nothing wrote, which was zeroed",
                         argument_text(range.name));
  }
  return std::nullopt;
}

std::string snapshot_gap(const format::Process& process, const format::Launch& launch) {
  return gap_in_snapshot(process, launch).for_listing;
}

bool changes_memory(format::LaunchRef reference) {
  const format::Snapshot& snapshot = *reference.launch->snapshot;
  try {
    const format::ContentReader reader(*reference.process);
    return snapshot.outputs && fingerprint_of(reader, snapshot.inputs.regions) !=
                                   fingerprint_of(reader, snapshot.outputs->regions);
  } catch (const format::Unreadable&) {
    return false;
  }
}

}  // namespace clc
