#pragma once

#include "probe/probe.hpp"
#include "probe/rewriter/program.hpp"

namespace clc::probe {

// The sanitizer's pass. Throws Error for what its probes cannot see.
Probed sanitize(const Program& program, const Request& request);

}  // namespace clc::probe
