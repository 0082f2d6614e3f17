#pragma once

#include "probe/rewriter/program.hpp"

namespace clc::probe {

// The kernel takes one more argument: a clc_trail, as in runtime/trail.h.
Probed add_notes(const Program& program, const Request& request);

}  // namespace clc::probe
