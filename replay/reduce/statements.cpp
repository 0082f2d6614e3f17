#include "replay/reduce/statements.hpp"

#include <utility>

#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "frontend/outlines.hpp"
#include "replay/plan/source_text.hpp"

namespace clc::replay {
namespace {

class StatementReader {
 public:
  explicit StatementReader(std::string_view source) : source_(source) {
    for (const frontend::Directive& directive : frontend::outline_of(source).directives)
      source_.replace(directive.offset, directive.end - directive.offset, directive.end - directive.offset,
                      ' ');
  }

  std::vector<Statement> read() && {
    for (size_t at = 0; (at = find_outside_brackets(source_, "{", at)) < source_.size();
         at = behind_brackets(at)) {
      if (trim(std::string_view(source_).substr(0, at)).ends_with(')')) read_block(at, 0);
    }
    return std::move(statements_);
  }

 private:
  static constexpr int kDeepest = 100;

  size_t skip_spaces(size_t at) const {
    return std::min(source_.find_first_not_of(" \t\r\n", at), source_.size());
  }
  size_t behind_brackets(size_t opening) const {
    return std::min(find_outside_brackets(source_, "", opening + 1) + 1, source_.size());
  }
  std::string word_at(size_t at) const { return std::string(name_at(std::string_view(source_).substr(at))); }

  size_t read_block(size_t brace, int depth) {
    const size_t end = behind_brackets(brace);
    const size_t outer = std::exchange(block_end_, end);
    for (size_t at = skip_spaces(brace + 1); at + 1 < end && depth < kDeepest;)
      at = skip_spaces(std::max(read_statement(at, depth), at + 1));
    block_end_ = outer;
    return end;
  }

  // Braces that are a body are no statement of their own.
  size_t read_body(size_t at, int depth) {
    at = skip_spaces(at);
    if (depth >= kDeepest) return block_end_;
    return source_[at] == '{' ? read_block(at, depth) : read_statement(at, depth);
  }

  // Returns its end.
  size_t read_statement(size_t begin, int depth) {
    const size_t index = statements_.size();
    statements_.emplace_back();
    Statement statement{begin, begin, block_end_, depth};
    const std::string word = word_at(begin);
    const size_t next = skip_spaces(begin + word.size());
    const size_t behind_call = source_[next] == '(' ? behind_brackets(next) : 0;
    if (source_[begin] == '{') {
      statement.end = read_block(begin, depth + 1);
    } else if (word == "else" || word == "do") {
      statement.end = read_body(next, depth + 1);
      if (word == "do") statement.end = end_of_simple(statement.end);
    } else if (behind_call != 0 && (word == "if" || word == "for" || word == "while" || word == "switch")) {
      statement.keyword = word;
      statement.header_end = behind_call;
      statement.end = read_body(behind_call, depth + 1);
      if (word == "if" && word_at(skip_spaces(statement.end)) == "else")
        statement.end = read_statement(skip_spaces(statement.end), depth + 1);
    } else if (!word.empty() && word != "return" && behind_call != 0 &&
               !word_at(skip_spaces(behind_call)).empty()) {
      statement.end = behind_call;  // a macro that brings its own semicolon
    } else {
      statement.end = end_of_simple(begin);
      find_declared(statement);
    }
    return (statements_[index] = statement).end;
  }

  size_t end_of_simple(size_t at) const {
    const size_t end = find_outside_brackets(source_, ";", at);
    return source_[end] == ';' ? end + 1 : end;
  }

  void find_declared(Statement& statement) const {
    const std::string_view text =
        std::string_view(source_).substr(statement.begin, statement.end - statement.begin);
    const auto is_of_declarator = [](unsigned char letter) {
      return is_name_letter(letter) || std::isspace(letter) != 0 || letter == '*';
    };
    const size_t stop = std::ranges::find_if_not(text, is_of_declarator) - text.begin();
    const std::string_view head = trim(text.substr(0, stop));
    const std::string_view first = name_at(head);
    const size_t name = head.find_last_of(" \t\r\n*") + 1;
    if (stop == text.size() || !is_one_of(text[stop], {'=', '[', ';'}) || first.empty() || name == 0 ||
        name == head.size() || first == "return" || first == "goto" ||
        find_outside_brackets(text, ",", 0) < text.size())
      return;
    statement.declared = head.substr(name);
    if (text[stop] == '=') statement.initializer = statement.begin + stop + 1;
  }

  std::string source_;
  std::vector<Statement> statements_;
  size_t block_end_ = 0;
};

}  // namespace

std::vector<Statement> statements_in(std::string_view source) { return StatementReader(source).read(); }

}  // namespace clc::replay
