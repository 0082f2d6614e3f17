#pragma once

#include <clang/Basic/SourceLocation.h>
#include <clang/Basic/TokenKinds.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace clc::probe {

// Tokens, from `begin` up to `end`.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

struct Splice {
  Span span;
  std::string text;
};

// A source as the preprocessor left it. The macros of OpenCL C itself still have their names, since their
// values are each driver's own.
class Tokens {
 public:
  struct Token {
    clang::tok::TokenKind kind;  // `hash` for a whole pragma
    std::string text;
  };

  void add(Token token, clang::SourceLocation location);
  size_t size() const { return tokens_.size(); }
  Token& operator[](size_t index) { return tokens_[index]; }
  const Token& operator[](size_t index) const { return tokens_[index]; }

  std::optional<size_t> find(clang::SourceLocation location) const;
  // Throws Error if an end is no token's.
  Span span_of(clang::SourceRange range) const;
  // The comma or semicolon that ends a declarator, at `from` or later.
  size_t separator(size_t from) const;
  // Splices do not overlap.
  std::string text(Span span, std::vector<Splice> splices = {}) const;

 private:
  std::vector<Token> tokens_;
  std::vector<int> depths_;  // of parentheses, behind each token
  std::unordered_map<clang::SourceLocation::UIntTy, size_t> indices_;
};

}  // namespace clc::probe
