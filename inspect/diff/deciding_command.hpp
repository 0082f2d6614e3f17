#pragma once

#include "inspect/diff/builds.hpp"

namespace clc::inspect {

// The shell command that runs A's launch as B ran it, and so measures its rounding. `change` is that of the
// kernel's build, or null.
std::string deciding_command(const Capture& a, format::LaunchRef a_launch, const Capture& b,
                             format::LaunchRef b_launch, const BuildChange* change);

}  // namespace clc::inspect
