#pragma once

#include "host/timeline/clocks.hpp"
#include "inspect/model/arguments.hpp"
#include "launch/captured_launch.hpp"

namespace clc::inspect {

// A launch as `launches` lists it, and as `show` begins it.
Json launch_json(CaptureTypes& types, const Clocks& clocks, const Process& process, const Launch& launch);

}  // namespace clc::inspect
