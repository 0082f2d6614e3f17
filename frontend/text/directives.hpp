#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/source_tree.hpp"

// A file's preprocessor directives, as clang's lexer finds them in the helper.
namespace clc::frontend {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kHasInclude = "__has_include";

struct Token {
  size_t offset = 0;
  size_t end = 0;
  std::string text;  // without line splices, and with '#' for its digraph and trigraph
};

// A use of __has_include or __has_include_next.
struct HeaderTest {
  size_t offset = 0;
  size_t end = 0;
  std::string header;  // as Directive::header gives one
  bool is_next = false;
};

struct Directive {
  size_t offset = 0;          // of its '#'
  size_t end = 0;             // of its line, comments included
  uint64_t next_line = 0;     // the number of the line after it
  std::string name;           // "include"
  std::vector<Token> tokens;  // its '#', its name, and its operand's

  size_t operand_end() const { return tokens.back().end; }
  // With one space wherever its tokens stand apart.
  std::string operand() const;
  // The name that a #define or an #undef is of; null for any other directive.
  const Token* macro() const;
  // "a.h" or <a.h>, with the delimiters; empty where a macro gives it.
  std::string header() const;
  std::vector<HeaderTest> header_tests() const;

  bool includes() const { return name == "include" || name == "include_next" || name == "import"; }
  bool pastes() const;
  bool is_pragma_once() const { return name == "pragma" && operand() == "once"; }
  bool opens_conditional() const { return name.starts_with("if"); }
  bool continues_conditional() const { return name == "else" || name.starts_with("elif"); }
  // #line, or # 40 "a.cl" as a preprocessor writes it.
  bool is_line_marker() const {
    return name == "line" || (!name.empty() && name[0] >= '0' && name[0] <= '9');
  }
};

// Of every branch. _Pragma("once") on a line of its own counts as a directive.
struct Outline {
  std::vector<Directive> directives;
  std::vector<Token> mentions;  // of the identifiers that were asked for, in directives or not
  bool balanced = true;         // every comment and conditional that it opens, it closes, and no others
  std::string guard;            // the macro of an include guard around all of it
  bool once = false;            // #pragma once, under no condition

  // The directive that covers a byte, or null.
  const Directive* at(size_t offset) const;
};

// A saved Include tells its kind by where its bytes begin, so that a replay needs no front end.
enum class IncludeKind : uint8_t {
  kOption,     // -include: it has none
  kDirective,  // #include or #include_next: at the '#'
  kImport,     // #import: at that word
  kTest        // __has_include or __has_include_next: at that word
};
IncludeKind kind_of(const Include& include, std::string_view text);

// The length of the backslash and line end that `text` begins with, or 0.
size_t splice_at(std::string_view text);
std::string without_splices(std::string_view text);

}  // namespace clc::frontend
