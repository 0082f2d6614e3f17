#pragma once

#include "frontend/helper/code_tokens.hpp"

namespace clc::frontend {

// Every token and every directive is in one of them.
std::vector<FileItem> file_items(const TranslationUnit& unit, const CodeTokens& tokens,
                                 const Outline& outline);

}  // namespace clc::frontend
