#pragma once

#include "probe/rewriter/program.hpp"

namespace clc::probe {

// The kernel with a random error on each floating-point operation. It takes a uint4 as well, as
// runtime/noise.h has it.
Probed add_noise(const Program& program, const Request& request);

}  // namespace clc::probe
