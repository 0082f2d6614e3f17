#pragma once

#include <string_view>

namespace clc {

// The version that a text starts to name, counted as __OPENCL_VERSION__ does: 120 for "OpenCL 1.2 vendor",
// "OpenCL C 1.2" or "CL1.2". Where it names none, 100, which promises the least.
int opencl_version(std::string_view text);

}  // namespace clc
