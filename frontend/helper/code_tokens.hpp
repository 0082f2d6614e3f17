#pragma once

#include <functional>

#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {

// Indices of CodeTokens.
struct TokenRun {
  size_t begin = 0;
  size_t end = 0;
};

// The source's tokens outside comments, directives and skipped branches. Clang's tree leaves out semicolons,
// and all that has an error, so its extents are completed from these.
class CodeTokens {
 public:
  // `unit` has a detailed preprocessing record.
  CodeTokens(const TranslationUnit& unit, const Outline& outline);

  size_t size() const { return tokens_.size(); }
  // Empty past either end.
  std::string_view text(size_t index) const;
  size_t offset(size_t index) const { return tokens_.at(index).range.begin; }
  // `run` is not empty.
  TextRange range(TokenRun run) const { return {offset(run.begin), tokens_.at(run.end - 1).range.end}; }

  // The first token from there on. Within a macro, that is the macro's name.
  size_t index_of(CXSourceLocation location) const;
  // With the whole of each use of a macro that it touches. Empty if it is not in the source.
  TokenRun run_of(CXCursor cursor) const;
  // The next token, or the one behind the bracket that closes this one.
  size_t behind(size_t index) const { return tokens_.at(index).behind; }
  // The first `wanted` outside the brackets that open in `run`, or else its end.
  size_t find(std::string_view wanted, TokenRun run) const;

 private:
  struct CodeToken {
    TextRange range;
    std::string text;
    size_t behind = 0;
  };

  void match_brackets();

  CXFile source_;
  std::vector<CodeToken> tokens_;
};

// At any depth.
void visit_descendants(CXCursor parent, std::function<void(CXCursor)> visit);

}  // namespace clc::frontend
