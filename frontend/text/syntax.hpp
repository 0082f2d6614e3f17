#pragma once

#include <string>
#include <string_view>
#include <vector>

// The parts of one text of OpenCL C, as clang parses it in the helper. No part begins or ends within a use of
// a macro, so each can be cut out.
namespace clc::frontend {

// In bytes.
struct TextRange {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin == end; }
  bool holds(size_t offset) const { return begin <= offset && offset < end; }
  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

// A directive, or a declaration at file scope.
struct FileItem {
  TextRange range;
  std::vector<std::string> defines;  // none if it may matter without being named
  std::vector<std::string> names;    // its tokens, and what its macros make it refer to
  bool pastes = false;               // it defines a macro that makes one token of two
};

// An else with its body is one too. So is what clang cannot parse, up to a semicolon.
struct Statement {
  TextRange range;
  int depth = 0;         // 0 in the function's own braces; braces that are a body add none
  bool is_body = false;  // the grammar needs a statement in its place
  bool declares_variable = false;
  TextRange header;        // all before the body of an if, for, while or switch
  TextRange first_clause;  // of a for, with its semicolon
};

// Of a function, with a statement to itself.
struct Variable {
  TextRange declaration;
  TextRange initializer;  // between its = and the semicolon
  std::vector<size_t> references;
};

// What stands between two commas of a parameter list. A macro may make several parameters of it.
struct WrittenParameter {
  TextRange range;
  bool is_referenced = false;
};

// Each list is in the order of the text, with outer statements before inner ones.
struct Syntax {
  std::vector<FileItem> items;
  std::vector<Statement> statements;
  std::vector<Variable> variables;
  std::vector<WrittenParameter> parameters;  // of the kernel's definition
  std::vector<TextRange> integers;           // literals of digits alone, in directives too
};

}  // namespace clc::frontend
