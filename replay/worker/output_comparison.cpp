#include "replay/worker/output_comparison.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

// Bytes of one region that are read as one type.
struct TypedRange {
  std::string name;
  TypeRef type;
  size_t region = 0;
  uint64_t begin = 0;  // in the allocation, as is `end`
  uint64_t end = 0;
};

// A pointer has no end of its own, so its type holds up to the next pointer into the allocation.
std::vector<TypedRange> argument_ranges(const LaunchReplay& replay, const Block& block) {
  std::vector<TypedRange> ranges;
  for (const View& view : block.views) {
    const TypedArgument& argument = replay.arguments[view.argument];
    TypedRange range{argument.name, argument.type, view.region, view.begin, view.end};
    if (format::is_pointer_memory(block.allocation->kind)) {
      for (const View& other : block.views) {
        if (other.begin > view.begin) range.end = std::min(range.end, other.begin);
      }
      const uint64_t before = (view.begin - view.memory->offset) / range.type->size * range.type->size;
      if (before > 0 && view.begin == std::ranges::min(block.views, {}, &View::begin).begin) {
        ranges.push_back(
            {"the memory before " + range.name, range.type, range.region, view.begin - before, view.begin});
      }
    }
    ranges.push_back(range);
  }
  return ranges;
}

// Every byte of the block is in at least one range; what no argument covers is untyped.
std::vector<TypedRange> ranges_of(const LaunchReplay& replay, const Block& block) {
  std::vector<TypedRange> ranges = argument_ranges(replay, block);
  const std::string name = fmt::format("allocation {}", block.allocation->id);
  for (const Extent& extent : block.regions) {
    std::vector<TypedRange> covered = ranges;
    covered.push_back({.begin = extent.end, .end = extent.end});
    std::ranges::sort(covered, {}, &TypedRange::begin);
    uint64_t at = extent.begin;
    for (const TypedRange& range : covered) {
      if (at < range.begin && at < extent.end)
        ranges.push_back({name, untyped_bytes(), extent.region, at, range.begin});
      at = std::max(at, range.end);
    }
  }
  return ranges;
}

class Comparer {
 public:
  Comparer(const LaunchReplay& replay, const format::Outputs& outputs, const Fingerprint& actual)
      : session_(replay.session),
        outputs_(outputs),
        expected_(fingerprint_of(session_.memory.reader(), outputs.regions)),
        actual_(actual) {
    if (!std::ranges::equal(expected_, actual, {}, &std::vector<Hash>::size, &std::vector<Hash>::size)) {
      fail("the snapshot is damaged: its outputs do not match its inputs");
    }
  }

  bool all_equal() const { return expected_ == actual_; }

  Comparison compare_range(const TypedRange& range, const Block& block) const {
    const uint64_t base = std::ranges::find(block.regions, range.region, &Extent::region)->begin;
    const uint64_t element = range.type->size;
    const uint64_t step = std::max<uint64_t>((4 << 20) / element, 1) * element;
    Comparison total{.elements = (range.end - range.begin + element - 1) / element};
    for (uint64_t at = range.begin; at < range.end; at += step) {
      const uint64_t size = std::min(step, range.end - at);
      if (!differs(range.region, at - base, size)) continue;
      std::vector<std::byte> expected =
          session_.memory.reader().read(outputs_.regions[range.region].content(), at - base, size);
      const std::vector<std::byte> actual = session_.memory.read(range.region, at - base, size);
      add_piece(total, compare(*range.type, expected, actual, session_.settings.tolerance),
                (at - range.begin) / element);
      session_.memory.relocate(expected);  // throws if the kernel stores pointers, and has none to store here
    }
    return total;
  }

 private:
  bool differs(size_t region, uint64_t offset, uint64_t size) const {
    for (uint64_t chunk = offset / format::kChunkSize; chunk * format::kChunkSize < offset + size; ++chunk) {
      if (expected_[region][chunk] != actual_[region][chunk]) return true;
    }
    return false;
  }

  Session& session_;
  const format::Outputs& outputs_;
  const Fingerprint expected_;
  const Fingerprint& actual_;
};

}  // namespace

Outcome compare_outputs(const LaunchReplay& replay, const format::Outputs& outputs,
                        const Fingerprint& actual) {
  const Comparer comparer(replay, outputs, actual);
  if (comparer.all_equal()) return {};
  Outcome outcome;
  std::vector<std::string> beyond;
  std::vector<std::string> within;
  for (const Block& block : replay.session.memory.blocks()) {
    for (const TypedRange& range : ranges_of(replay, block)) {
      const Comparison found = comparer.compare_range(range, block);
      if (found.verdict == Comparison::Verdict::kExact) continue;
      (found.verdict == Comparison::Verdict::kMismatch ? beyond : within)
          .push_back(range.name + ": " + describe(found));
      outcome.differences.push_back({range.name, found.elements, found.differing, found.mismatching,
                                     found.first_index, found.expected, found.actual,
                                     found.max_absolute_error, found.max_ulp});
    }
  }
  if (within.empty()) within.emplace_back("only padding differs");
  outcome.status = beyond.empty() ? Status::kClose : Status::kMismatch;
  outcome.reason = join(beyond.empty() ? within : beyond, "; ");
  return outcome;
}

}  // namespace clc::replay
