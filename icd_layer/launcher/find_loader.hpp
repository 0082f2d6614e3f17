#pragma once

#include "icd_layer/options/options.hpp"

namespace clc::launcher {

// The library that `program` links for OpenCL, be it a loader or a driver. Or else, of those that it could
// get from dlopen, the one that is hardest to capture. Empty if there is none.
fs::path find_loader(const fs::path& program);

// The least intrusive way into it.
Options::Door door_of(const fs::path& loader);

// The one that was asked for, or else the loader's.
inline Options::Door chosen_door(Options::Door asked, const fs::path& loader) {
  return asked == Options::Door::kAuto ? door_of(loader) : asked;
}

}  // namespace clc::launcher
