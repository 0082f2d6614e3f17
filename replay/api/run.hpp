#pragma once

#include "replay/engine/engine.hpp"
#include "replay/plan/listener.hpp"
#include "replay/plan/request.hpp"

namespace clc::replay {

// Verifies the selection, and makes each study. A failure is in the report; a wrong request throws Error.
Report run(Engine& engine, const format::Capture& capture, const Request& request, Listener& listener);

// Where a shard's report is saved.
fs::path results_file(const Request& request);

}  // namespace clc::replay
