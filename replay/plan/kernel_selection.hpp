#pragma once

#include "replay/plan/listener.hpp"
#include "replay/plan/request.hpp"

namespace clc::replay {

// The kernels that --kernel and --program choose, and that --source and --arg apply to. Throws Error if there
// are none, if an --arg does not fit, or if it cannot be told which program an edit was made from.
std::set<KernelId> selected_kernels(const format::Capture& capture, const Request& request,
                                    bool is_for_chains, Listener& listener);

}  // namespace clc::replay
