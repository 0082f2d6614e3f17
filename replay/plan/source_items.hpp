#pragma once

#include <string>
#include <vector>

#include "frontend/frontend.hpp"

// What of a program one kernel needs, going by names alone.
namespace clc::replay {

// A directive, or a declaration at file scope.
struct SourceItem {
  std::string text;  // with its line end, and no blank line
  bool is_needed = false;
  bool pastes = false;  // a macro that makes one token of two
};

// `source` has no comments and no conditionals. What is in doubt counts as needed, but for macros whose names
// are pasted together. Throws Error if the front end fails.
std::vector<SourceItem> items_for_kernel(const std::string& source, const std::string& kernel,
                                         const std::string& options, const frontend::Macros& macros);

}  // namespace clc::replay
