#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clc::frontend {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kHasInclude = "__has_include";

struct Directive {
  size_t offset = 0;       // of its '#'
  size_t operand_end = 0;  // after its last token
  size_t end = 0;          // of its line, comments included
  uint64_t next_line = 0;  // the number of the line after it
  std::string name;        // "include"
  std::string operand;     // without comments and line splices

  bool opens_conditional() const { return name.starts_with("if"); }
  bool continues_conditional() const { return name == "else" || name.starts_with("elif"); }
  // #line, or # 40 "a.cl" as a preprocessor writes it.
  bool is_line_marker() const {
    return name == "line" || (!name.empty() && name[0] >= '0' && name[0] <= '9');
  }
};

// A file's preprocessor directives, in every branch. _Pragma("once") on a line of its own counts as one.
struct Outline {
  std::vector<Directive> directives;
  bool balanced = true;  // every comment and conditional that it opens, it closes, and no others
  std::string guard;     // the macro of an include guard around all of it
  bool once = false;     // #pragma once, under no condition

  // The directive that covers a byte, or null.
  const Directive* at(size_t offset) const;
};

Outline outline_of(std::string_view text);

}  // namespace clc::frontend
