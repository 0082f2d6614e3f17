#include "replay/worker/rounding/judged_range.hpp"

namespace clc::replay {

std::function<void(const ChainStep&)> visiting_doubts(std::span<JudgedRange> ranges, DoubtVisitor visit) {
  return [ranges, visit = std::move(visit), index = size_t{0}](const ChainStep& step) mutable {
    for (const ChainCheck& check : step.checks) {
      if (ranges.empty() || &ranges.front().check != &check) continue;
      JudgedRange& judged = ranges.front();
      ranges = ranges.subspan(1);
      const uint64_t length = piece_size(judged.standard.type->size);
      std::vector<std::byte> piece;
      uint64_t start = 0;
      for (Doubt& doubt : judged.doubts) {
        if (doubt.offset >= start + piece.size()) {
          start = doubt.offset / length * length;
          piece = judged.read(start, std::min(length, check.range.size() - start));
        }
        visit(doubt, index++, &piece[doubt.offset - start]);
      }
    }
  };
}

size_t count_doubts(std::span<const JudgedRange> ranges) {
  size_t count = 0;
  for (const JudgedRange& judged : ranges) count += judged.doubts.size();
  return count;
}

bool is_lost(std::span<const JudgedRange> ranges) {
  return std::ranges::any_of(ranges, [](const JudgedRange& each) { return each.comparison.mismatching > 0; });
}

}  // namespace clc::replay
