#include <fcntl.h>

#include "common/base/text.hpp"
#include "launch/argument_text.hpp"
#include "replay/engine/result_files.hpp"
#include "replay/explain/suspects.hpp"

namespace clc::replay {
namespace {

// As floats they are 0, and about 0.75.
constexpr std::array<uint8_t, 2> kRefills{0x00, 0x3f};

// Whether the kernel computed something in these bytes from the refill, and did not just leave it there.
bool follows_refill(const std::array<SavedRun, 2>& runs, size_t region, uint64_t offset, uint64_t size) {
  std::array<std::vector<std::byte>, 2> bytes;
  for (size_t run = 0; run < runs.size(); ++run) {
    bytes[run].resize(size);
    File(region_file(runs[run].folder->path(), region), O_RDONLY).read_at(offset, bytes[run]);
  }
  for (size_t at = 0; at < size; ++at) {
    const bool is_left = bytes[0][at] == std::byte{kRefills[0]} && bytes[1][at] == std::byte{kRefills[1]};
    if (bytes[0][at] != bytes[1][at] && !is_left) return true;
  }
  return false;
}

// The wrong element that follows it.
std::optional<std::string> follower_of_refill(const Inquiry& inquiry, const std::array<SavedRun, 2>& runs) {
  for (const MemoryRange& range : inquiry.captured.ranges) {
    const auto wrong = std::ranges::find(inquiry.failure.differences, range.name, &RangeComparison::name);
    if (wrong == inquiry.failure.differences.end() || wrong->comparison.mismatching == 0) continue;
    const uint64_t size = range.size() / wrong->comparison.elements;
    if (follows_refill(runs, range.region, range.before.offset + wrong->comparison.first_index * size, size))
      return fmt::format("{}[{}]", range.name, wrong->comparison.first_index);
  }
  return std::nullopt;
}

}  // namespace

Suspicion suspect_addresses(Inquiry& inquiry) {
  if (!inquiry.failed_run().evidence.ran) return std::nullopt;
  bool has_moved = false;
  for (const uint32_t move : {1, 6, 37, 512}) {
    Experiment moved = inquiry.as_failed();
    moved.memory.move = move;
    const Evidence evidence = inquiry.hold_against(inquiry.failed_run(), moved);
    has_moved |= evidence.ran;
    if (evidence.status() == Status::kMismatch && !evidence.disagrees_with_itself &&
        inquiry.is_all_among(evidence, "changes when its buffers get other addresses")) {
      return Explanation{
          Cause::kAddresses,
          fmt::format("{} changes when the launch's buffers get other addresses, and not from run to run",
                      first_difference(evidence)),
          "look for a pointer that is turned into a number, or compared with one into other memory"};
    }
  }
  if (has_moved) inquiry.ruled_out.emplace_back("addresses");
  return std::nullopt;
}

Suspicion suspect_unwritten_inputs(Inquiry& inquiry) {
  if (!inquiry.failure.ran || inquiry.workload.is_chain) return std::nullopt;
  Experiment refilled = inquiry.as_failed();
  refilled.memory.unwritten = inquiry.replayer.unwritten_inputs(inquiry.workload.front());
  if (refilled.memory.unwritten.empty()) return std::nullopt;

  std::array<SavedRun, 2> runs;
  for (size_t run = 0; run < runs.size(); ++run) {
    refilled.memory.refill = kRefills[run];
    runs[run] = inquiry.save(refilled);
    if (!runs[run].evidence.ran) return std::nullopt;
  }
  const std::optional<std::string> follower = follower_of_refill(inquiry, runs);
  if (!follower) {
    inquiry.ruled_out.emplace_back("uninitialised arguments");
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (const MemoryRange& range : inquiry.captured.ranges) {
    const auto is_within = [&](const RegionSpan& span) {
      return span.region == range.region && span.offset - range.before.offset < range.size();
    };
    if (std::ranges::any_of(refilled.memory.unwritten, is_within)) names.push_back(argument_text(range.name));
  }
  return Explanation{
      Cause::kUninitialized,
      fmt::format("{} depends on uninitialised bytes in {}", *follower, join(names, ", ")),
      "have the application fill that memory first, or the kernel write it before it reads it"};
}

}  // namespace clc::replay
