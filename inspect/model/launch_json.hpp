#pragma once

#include "inspect/model/arguments.hpp"
#include "inspect/model/clocks.hpp"

namespace clc::inspect {

// Why the launch's snapshot is missing or half there; empty if it is whole.
std::string snapshot_gap(const Process& process, const Launch& launch);

// A launch as `launches` lists it, and as `show` begins it.
Json launch_json(CaptureTypes& types, const Clocks& clocks, const Process& process, const Launch& launch);

}  // namespace clc::inspect
