#include "probe/sanitizer/marks.hpp"

namespace clc::probe {

std::vector<LaneRun> runs_of(const std::vector<unsigned>& lanes) {
  std::vector<LaneRun> runs;
  for (unsigned at = 0; at < lanes.size(); ++at) {
    if (at == 0 || lanes[at] != lanes[at - 1] + 1) runs.push_back({lanes[at], at});
    ++runs.back().count;
  }
  return runs;
}

unsigned lanes_of(clang::QualType type) {
  const auto* const vector = type->getAs<clang::VectorType>();
  return vector != nullptr ? vector->getNumElements() : 1;
}

Mark applied(std::string_view function, const Mark& mark) {
  return mark.empty() ? "" : call_of(function, mark);
}

Mark joined(const Mark& one, const Mark& other) {
  return one.empty() || other.empty() ? one + other : call_of("clc_join", one, other);
}

Mark spread(const Mark& mark, unsigned from, unsigned to) {
  if (mark.empty() || from == to) return mark;
  const Mark scalar = from == 1 ? mark : applied("clc_any", mark);
  return to == 1 ? scalar : call_of("clc_only", scalar, all_lanes(to));
}

Mark regrouped(const Mark& mark, unsigned from, unsigned to) {
  return mark.empty() || from == 1 ? spread(mark, from, to)
                                   : spread(call_of("clc_if_all", mark, all_lanes(from)), 1, to);
}

Mark selected(const Mark& mark, const std::vector<unsigned>& lanes) {
  if (mark.empty() || lanes.empty()) return mark;
  Mark result;
  for (const LaneRun& run : runs_of(lanes))
    result = joined(result, call_of("clc_move", mark, run.in_vector, run.count, run.in_selection));
  return lanes.size() == 1 ? applied("clc_any", result) : result;
}

Mark scattered(const Mark& mark, const std::vector<unsigned>& lanes) {
  if (mark.empty() || lanes.empty()) return mark;
  Mark result;
  for (const LaneRun& run : runs_of(lanes))
    result = joined(result, call_of("clc_move", mark, run.in_selection, run.count, run.in_vector));
  return result;
}

std::string lane_bits(const std::string& vector, unsigned count, std::string_view test) {
  Steps bits;
  for (unsigned lane = 0; lane < count; ++lane)
    bits.push_back(fmt::format("(uint)({}.s{:x} {}) << {}", vector, lane, test, lane));
  return "(" + join(bits, " | ") + ")";
}

}  // namespace clc::probe
