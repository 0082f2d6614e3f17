#pragma once

#include "inspect/diff/diff.hpp"

namespace clc::inspect {

// Gives each kernel its time verdict. Returns the drift that the unchanged kernels share, if it is worth a
// word.
std::optional<double> judge_times(std::vector<KernelDiff>& kernels);

}  // namespace clc::inspect
