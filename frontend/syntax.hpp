#pragma once

#include "frontend/frontend.hpp"
#include "frontend/text/syntax.hpp"

namespace clc::frontend {

// The source may have errors. No file is read. Throws Error if the helper fails.
Syntax syntax_of(std::string source, const std::string& kernel, const std::string& options,
                 const Macros& macros);

}  // namespace clc::frontend
