#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

ProgramTypes find_types(const Request& request);

}  // namespace clc::frontend
