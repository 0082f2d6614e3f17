#pragma once

#include <functional>

#include "frontend/text/messages.hpp"

namespace clc::frontend {

// A helper's whole life: it answers the one request on descriptor 0, and exits. What `answer` throws is the
// reply's failure. It returns a status only if a user has started it, who is told `purpose`.
int serve_request(const char* purpose, const std::function<Reply(const Request&)>& answer);

}  // namespace clc::frontend
