#pragma once

#include <functional>

namespace clc::layer {

// For calls into the driver that may block, and that no thread of the application's is to wait for. They run
// in turn on one thread of ours, which ends soon after the last.
void run_errand(std::function<void()> errand);

}  // namespace clc::layer
