#pragma once

#include <string_view>

// The OpenCL C that each kind of probe calls.
namespace clc::probe {

std::string_view sanitizer_runtime();
std::string_view noise_runtime();
std::string_view trail_runtime();
std::string_view counts_runtime();

}  // namespace clc::probe
