#pragma once

#include "format/read/process.hpp"

namespace clc::format {

// A later version may add kinds of memory, programs, calls, arguments and caveats. A launch that involves one
// cannot be understood, and costs nothing but itself. Returns the reason to show, or nothing for any other
// launch. `inputs` may be null.
std::optional<std::string> needs_newer_version(const Process& process, const Launch& launch,
                                               const Inputs* inputs);

}  // namespace clc::format
