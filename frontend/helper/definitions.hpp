#pragma once

#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {

// Of those `kernels` that have a body, in files that lay_out_files made.
std::vector<Definition> find_definitions(const TranslationUnit& unit,
                                         const std::map<std::string, Signature>& kernels);

}  // namespace clc::frontend
