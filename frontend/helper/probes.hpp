#pragma once

#include "frontend/helper/header_search.hpp"

// What __has_include finds where its operand comes from a macro, so that the text does not tell.
namespace clc::frontend {

// Takes clang's list of every file that a parse read or found.
class DependencyList {
 public:
  DependencyList();

  std::vector<std::string> arguments() const;
  std::vector<std::string> paths() const;

 private:
  std::string path_;
};

// Fills in each file's `findable`, if the program needs that. `paths` are where the tree's files were found.
// Returns a problem if one of `found` has no name that a replay could give it.
std::string add_findable_names(SourceTree& tree, const std::vector<std::string>& paths,
                               std::string_view options, const HeaderSearch& search,
                               const std::vector<std::string>& found);

}  // namespace clc::frontend
