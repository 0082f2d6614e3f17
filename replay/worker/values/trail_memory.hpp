#pragma once

#include "probe/runtime/trail.h"
#include "replay/worker/ready_launch.hpp"

namespace clc::replay {

// Gives a kernel with notes its last argument, which it then owns. Failures throw Refusal.
void give_trail(const Device& device, BuiltKernel& kernel, const clc_trail& head, size_t notes);

// A kernel with the notes that the order's variant names, which no work-item takes.
BuiltKernel idle_kernel(Session& session, const BuildOrder& order, bool anew);

}  // namespace clc::replay
