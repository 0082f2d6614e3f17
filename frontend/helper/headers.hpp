#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

// Fills in the reply's tree and missing_header.
Reply find_headers(const Request& request);

}  // namespace clc::frontend
