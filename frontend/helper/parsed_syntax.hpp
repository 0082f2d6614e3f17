#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

Syntax parsed_syntax(const Request& request);

}  // namespace clc::frontend
