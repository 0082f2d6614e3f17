#pragma once

#include <string>
#include <vector>

namespace clc::replay {

// A statement of a function, by its places in the source. An else with its body is one too.
struct Statement {
  size_t begin = 0;
  size_t end = 0;
  size_t block_end = 0;    // of the innermost braces around it
  int depth = 0;           // 0 in the function's own braces
  std::string keyword;     // if, for, while or switch
  size_t header_end = 0;   // behind the parentheses of that
  std::string declared;    // the variable, if it declares just one
  size_t initializer = 0;  // behind its =, if it has one
};

// In order, outer ones first. `source` has no comments. Macros can mislead it.
std::vector<Statement> statements_in(std::string_view source);

}  // namespace clc::replay
