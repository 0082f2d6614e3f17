#include "replay/worker/output_comparison.hpp"

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

std::string label_of(const MemoryRange& range) {
  if (range.role == MemoryRange::Role::kArgument) return range.name;
  if (range.role == MemoryRange::Role::kBeforePointer) return "the " + range.name;
  return fmt::format("allocation {}", range.memory->allocation);
}

Comparison compare_range(const MemoryRange& range, const LaunchMemory& memory, const Fingerprint& actual,
                         const Tolerance& tolerance) {
  const StoredBytes& expected = range.after.value();
  const auto read = [&](uint64_t from, uint64_t count) {
    return memory.read(range.region, expected.offset + from, count);
  };
  // The kernel may store pointers, and have none to store here.
  const auto check_pointers = [&](uint64_t, ByteView piece, std::span<std::byte>) {
    memory.check_pointers(piece);
  };
  return compare(*range.type, expected, {actual.at(range.region), expected.offset, expected.size, read},
                 tolerance, check_pointers);
}

}  // namespace

Outcome compare_outputs(const LaunchReplay& replay, const Fingerprint& actual, const Tolerance& tolerance) {
  Outcome outcome;
  std::vector<std::string> beyond;
  std::vector<std::string> within;
  for (const MemoryRange& range : replay.captured.ranges) {
    const Comparison found = compare_range(range, replay.session.memory, actual, tolerance);
    if (found.verdict == Comparison::Verdict::kExact) continue;
    (found.verdict == Comparison::Verdict::kMismatch ? beyond : within)
        .push_back(label_of(range) + ": " + describe(found) + untyped_remark(range.why_untyped));
    outcome.differences.push_back({label_of(range), found, range.why_untyped});
  }
  if (outcome.differences.empty()) return outcome;
  outcome.status = beyond.empty() ? Status::kClose : Status::kMismatch;
  outcome.reason = join(beyond.empty() ? within : beyond, "; ");
  return outcome;
}

}  // namespace clc::replay
