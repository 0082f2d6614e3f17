#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

std::string active_text(const Request& request);

}  // namespace clc::frontend
