#pragma once

#include <span>

#include "frontend/text/directives.hpp"

namespace clc::frontend {

// From clang's tokens. `names` are the identifiers whose mentions are wanted. No file is read.
Outline lexed_outline(std::string_view text, std::span<const std::string> names = {});

}  // namespace clc::frontend
