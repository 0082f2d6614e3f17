#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

// Those of the request's names that the preprocessor neither expands nor tests, under any spelling.
std::vector<std::string> never_expanded(const Request& request);

}  // namespace clc::frontend
