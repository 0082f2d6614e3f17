#include "frontend/text/directives.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::frontend {
namespace {

constexpr std::string_view kIdentifierLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string_view leading_identifier(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kIdentifierLetters));
}

// Reads logical lines: splices are joined, and each comment becomes a space.
class LineReader {
 public:
  explicit LineReader(std::string_view text)
      : text_(text), at_(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0) {
    skip_splices();
  }

  bool done() const { return at_ >= text_.size(); }
  bool comment_left_open() const { return comment_left_open_; }

  // The line's tokens are in `operand`.
  Directive next() {
    Directive line;
    while (!at_line_end()) {
      const size_t begin = at_;
      const char letter = take();
      if ((letter == '/' && skip_comment()) || letter == '\0' || letter == ' ' ||
          (letter >= '\t' && letter <= '\f')) {
        if (!line.operand.empty()) line.operand += ' ';
        continue;
      }
      if (line.operand.empty()) line.offset = begin;
      line.operand += letter;
      if (letter == '"' || letter == '\'') copy_literal(letter, line.operand);
      line.operand_end = taken_end_;
    }
    line.end = at_;
    if (!done()) take();
    line.next_line = line_at_taken_end_ + (line.end == text_.size() ? 1 : 0);
    return line;
  }

 private:
  char peek() const { return done() ? '\0' : text_[at_]; }
  bool at_line_end() const { return done() || peek() == '\n' || peek() == '\r'; }

  void step() {
    if (at_line_end()) ++line_;
    at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
  }

  void skip_splices() {
    while (peek() == '\\') {
      const size_t next = text_.find_first_not_of(" \t", at_ + 1);
      if (next == std::string_view::npos || (text_[next] != '\n' && text_[next] != '\r')) return;
      at_ = next;
      step();
    }
  }

  char take() {
    const char letter = peek();
    step();
    taken_end_ = at_;
    line_at_taken_end_ = line_;
    skip_splices();
    return letter;
  }

  // After a '/'.
  bool skip_comment() {
    if (peek() == '/') {
      while (!at_line_end()) take();
      return true;
    }
    if (peek() != '*') return false;
    take();
    while (!done()) {
      if (take() != '*' || peek() != '/') continue;
      take();
      return true;
    }
    return comment_left_open_ = true;
  }

  void copy_literal(char quote, std::string& into) {
    while (!at_line_end()) {
      into += take();
      if (into.back() == quote) return;
      if (into.back() == '\\' && !at_line_end()) into += take();
    }
  }

  std::string_view text_;
  size_t at_;
  size_t taken_end_ = 0;
  uint64_t line_ = 1;
  uint64_t line_at_taken_end_ = 1;
  bool comment_left_open_ = false;
};

bool is_pragma_once_operator(std::string_view line) {
  if (!line.starts_with("_Pragma")) return false;
  std::string tokens(line);
  std::erase(tokens, ' ');
  return tokens == R"(_Pragma("once"))";
}

// The X of "#ifndef X" or "#if !defined(X)"; empty for any other directive.
std::string macro_tested_as_undefined(const Directive& directive) {
  if (directive.name == "ifndef") return directive.operand;
  std::string condition = directive.operand;
  std::erase_if(condition, [](char letter) { return letter == ' ' || letter == '(' || letter == ')'; });
  constexpr std::string_view kTest = "!defined";
  return directive.name == "if" && condition.starts_with(kTest) ? condition.substr(kTest.size()) : "";
}

// `enclosed`: no code stands before the first directive or after the last.
void find_structure(Outline& outline, bool enclosed) {
  if (outline.directives.empty()) return;
  const std::string guard = macro_tested_as_undefined(outline.directives.front());
  bool defined = false;
  int64_t depth = 0;
  for (const Directive& directive : outline.directives) {
    if (directive.opens_conditional()) ++depth;
    if (directive.name == "endif") --depth;
    if (depth < (directive.continues_conditional() ? 1 : 0)) outline.balanced = false;
    if (depth == 0 && &directive != &outline.directives.back()) enclosed = false;
    if (depth == 1 && directive.continues_conditional()) enclosed = false;
    if (depth == 1 && directive.name == "define") defined |= leading_identifier(directive.operand) == guard;
    if (depth == 0 && directive.name == "pragma" && directive.operand == "once") outline.once = true;
  }
  if (depth != 0) outline.balanced = false;
  if (enclosed && defined && outline.balanced) outline.guard = guard;
}

}  // namespace

const Directive* Outline::at(size_t offset) const {
  const auto found = std::partition_point(directives.begin(), directives.end(),
                                          [&](const Directive& directive) { return directive.end < offset; });
  return found != directives.end() && found->offset <= offset ? &*found : nullptr;
}

Outline outline_of(std::string_view text) {
  Outline outline;
  LineReader reader(text);
  bool code_before = false;
  bool code_after = false;
  while (!reader.done()) {
    Directive line = reader.next();
    if (line.operand.empty()) continue;
    if (is_pragma_once_operator(line.operand)) line.operand = "#pragma once";
    code_after = line.operand[0] != '#';
    if (code_after) {
      code_before |= outline.directives.empty();
      continue;
    }
    const std::string_view tokens = trim(std::string_view(line.operand).substr(1));
    line.name = leading_identifier(tokens);
    line.operand = std::string(trim(tokens.substr(line.name.size())));
    outline.directives.push_back(std::move(line));
  }
  outline.balanced = !reader.comment_left_open();
  find_structure(outline, !code_before && !code_after);
  return outline;
}

}  // namespace clc::frontend
