#pragma once

#include "replay/experiments/listener.hpp"
#include "replay/experiments/settings.hpp"

namespace clc::replay {

// The kernels that --kernel and --program choose, and that --source and --arg apply to. Throws Error if there
// are none, if an --arg does not fit, or if it cannot be told which program an edit was made from.
std::set<KernelId> selected_kernels(const format::Capture& capture, const Settings& settings,
                                    Listener& listener);

}  // namespace clc::replay
