#pragma once

#include "probe/rewriter/program.hpp"

namespace clc::probe {

// The kernel takes one more argument: a clc_counts, as in runtime/counts.h.
Probed add_counters(const Program& program, const Request& request);

}  // namespace clc::probe
