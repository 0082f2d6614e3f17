#pragma once

#include <string>
#include <vector>

// What of a program one kernel needs, going by names alone.
namespace clc::replay {

// A directive, or a declaration at file scope.
struct SourceItem {
  std::string text;  // with its line end, and no blank line
  bool is_needed = false;
  bool pastes = false;  // a macro that makes one token of two
};

// `source` has no comments and no conditionals. What is in doubt counts as needed, but for names that a macro
// pastes together. Throws Error if the front end fails.
std::vector<SourceItem> items_for_kernel(std::string_view source, const std::string& kernel);

}  // namespace clc::replay
