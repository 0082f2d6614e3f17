#pragma once

#include "frontend/helper/code_tokens.hpp"

namespace clc::frontend {

// Reads function definitions into a Syntax.
class FunctionReader {
 public:
  // With `has_errors` the tree may lack references, so every later token of a variable's name counts as one.
  FunctionReader(const CodeTokens& tokens, const Outline& outline, bool has_errors, Syntax& into)
      : tokens_(tokens), outline_(outline), has_errors_(has_errors), syntax_(into) {}

  void read(CXCursor function, bool with_parameters);

 private:
  struct Position {
    int depth = 0;
    size_t limit = 0;  // the token at which a statement here must have ended
    bool is_body = false;
  };

  void read_parameters(CXCursor function, TokenRun body);
  void read_block(CXCursor block, int depth);
  void read_unparsed(TokenRun run, int depth);
  size_t read_statement(CXCursor cursor, Position position);
  void read_control(CXCursor cursor, TokenRun run, size_t index);
  void read_body(CXCursor body, TokenRun within, int depth);
  bool read_variable(CXCursor statement, TokenRun run);
  size_t end_with_semicolon(size_t end, size_t limit) const;
  std::vector<size_t> references_to(CXCursor declaration, TokenRun scope) const;

  const CodeTokens& tokens_;
  const Outline& outline_;
  const bool has_errors_;
  Syntax& syntax_;
  // By the token and the name of what they refer to, since one macro may declare several.
  std::map<std::pair<size_t, std::string>, std::vector<size_t>> references_;
  size_t block_end_ = 0;
};

}  // namespace clc::frontend
