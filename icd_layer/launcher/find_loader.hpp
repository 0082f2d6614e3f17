#pragma once

#include "icd_layer/options/options.hpp"

namespace clc::launcher {

// The library that `program` links for OpenCL, be it a loader or a driver. Or else, of those that it could
// get from dlopen, the one that is hardest to capture. Empty if there is none.
fs::path find_loader(const fs::path& program);

// The least intrusive way into it.
Options::Door door_of(const fs::path& loader);

}  // namespace clc::launcher
