#pragma once

#include "inspect/diff/side.hpp"

namespace clc::inspect {

// Whether two processes' recorded chains gave the host the same bytes, and left the same in memory. Other
// bytes prove nothing: they may be rounding, addresses or leftovers, and only a launch has their types.
bool have_equal_chain_results(const Side& a, const Side& b);

}  // namespace clc::inspect
