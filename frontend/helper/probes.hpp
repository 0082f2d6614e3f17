#pragma once

#include "frontend/helper/header_search.hpp"

// What __has_include finds where its operand comes from a macro, so that the text does not tell.
namespace clc::frontend {

// Parses again, for every file that clang reads or finds. `arguments` and `files` are as for TranslationUnit.
std::vector<std::string> files_found(std::vector<std::string> arguments,
                                     std::map<std::string, std::string> files);

// Fills in each file's `findable`. `paths` are where the tree's files were found. Returns a problem if one of
// `found` has no name that a replay could give it.
std::string add_findable_names(SourceTree& tree, const std::vector<std::string>& paths,
                               const HeaderSearch& search, const std::vector<std::string>& found);

}  // namespace clc::frontend
