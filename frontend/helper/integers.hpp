#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

// The value of each variable that the source's functions declare, in decimal; empty where it has none.
std::vector<std::string> integers_in(const Request& request);

}  // namespace clc::frontend
