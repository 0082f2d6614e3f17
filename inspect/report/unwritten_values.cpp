#include "inspect/report/unwritten_values.hpp"

#include <algorithm>

#include "launch/captured_launch.hpp"

namespace clc::inspect {
namespace {

bool quotes_unwritten(CaptureTypes& types, format::LaunchRef launch, const Difference& difference) {
  if (launch.process->marks.empty()) return false;
  const format::ContentReader reader(*launch.process, format::ContentReader::View::kBlanked);
  const CapturedLaunch captured(types, reader, launch);
  return std::ranges::any_of(captured.ranges, [&](const MemoryRange& range) {
    const bool is_input = difference.cause == Difference::Cause::kInputs;
    if (range.argument != difference.argument || (!is_input && !range.after)) return false;
    StoredBytes element = is_input ? range.before : *range.after;
    // Rules may have given it another type.
    const uint64_t size = element.size / std::max<uint64_t>(difference.comparison->elements, 1);
    if (!difference.comparison->reordered && range.argument) {
      element.offset += difference.comparison->first_index * size;
      element.size = size;
    }
    return element.count(format::Mark::kUntouched) + element.count(format::Mark::kUnchanged) > 0;
  });
}

}  // namespace

void hide_unwritten_values(Diff& diff) {
  CaptureTypes types_of_a(*diff.a);
  CaptureTypes types_of_b(*diff.b);
  const auto hide_in = [&](auto& pair) {
    for (Difference& difference : pair.differences) {
      if (!difference.comparison || difference.cause == Difference::Cause::kArguments) continue;
      if (quotes_unwritten(types_of_a, pair.a, difference)) difference.a = "unwritten";
      if (quotes_unwritten(types_of_b, pair.b, difference)) difference.b = "unwritten";
    }
  };
  if (diff.divergence) hide_in(*diff.divergence);
  std::ranges::for_each(diff.undecided, hide_in);
}

}  // namespace clc::inspect
