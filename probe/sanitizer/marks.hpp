#pragma once

#include "probe/rewriter/body.hpp"

// Expressions for the marks of runtime/marks.cl. One that is empty is known to be 0.
namespace clc::probe {

using Mark = std::string;

// Neighbouring lanes of a vector, and where they stand in a selection from it.
struct LaneRun {
  unsigned in_vector = 0;
  unsigned in_selection = 0;
  unsigned count = 0;
};
std::vector<LaneRun> runs_of(const std::vector<unsigned>& lanes);

// 1 for a scalar.
unsigned lanes_of(clang::QualType type);
// Those of a value with so many lanes, of which none is defined.
inline unsigned all_lanes(unsigned count) { return count == 1 ? 0xffff : (1U << count) - 1; }

inline std::string or_zero(const Mark& mark) { return mark.empty() ? "0" : mark; }
Mark applied(std::string_view function, const Mark& mark);
Mark joined(const Mark& one, const Mark& other);
// For a result with `to` lanes, each of which depends on the same lane, or on all if their numbers differ.
Mark spread(const Mark& mark, unsigned from, unsigned to);
// For a result that has only some of the value's bits, so that it is defined unless none is.
Mark regrouped(const Mark& mark, unsigned from, unsigned to);
Mark selected(const Mark& mark, const std::vector<unsigned>& lanes);
// The reverse: a selection's mark, at its lanes of the vector.
Mark scattered(const Mark& mark, const std::vector<unsigned>& lanes);

// A bit for each lane of `vector`. `test` gives 0 or 1 when it follows a lane.
std::string lane_bits(const std::string& vector, unsigned count, std::string_view test);

}  // namespace clc::probe
