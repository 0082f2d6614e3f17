#pragma once

#include "replay/engine/activity.hpp"

namespace clc::replay {

// Answers requests on `socket` until it closes.
void serve_requests(int socket, Activity& activity);

}  // namespace clc::replay
