#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

std::string with_local_marks(const Request& request);

}  // namespace clc::frontend
