#pragma once

#include <functional>

#include "frontend/text/messages.hpp"

namespace clc::frontend {

// A helper's whole life: it answers the one message on descriptor 0, and exits. It returns a status only if a
// user has started it, who is told `purpose`.
int serve_message(const char* purpose, const std::function<std::string(const std::string&)>& answer);

// What `answer` throws is the reply's failure.
int serve_request(const char* purpose, const std::function<Reply(const Request&)>& answer);

}  // namespace clc::frontend
