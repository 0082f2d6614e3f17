#include "frontend/helper/lexed_outline.hpp"

#include <algorithm>
#include <utility>

#include "common/base/one_of.hpp"
#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {
namespace {

// libclang lexes only what it has parsed, and a skipped branch takes no time to parse.
constexpr std::string_view kSkipAll = "#if 0\n";

std::string plain_spelling(std::string_view written) {
  std::string text = without_splices(written);
  if (text == "%:" || text == "?\?=") return "#";
  return is_one_of<std::string_view>(text, {"%:%:", "?\?=?\?=", "#?\?=", "?\?=#"}) ? "##" : text;
}

// The X of "#ifndef X" or "#if !defined(X)"; empty for any other directive.
std::string macro_tested_as_undefined(const Directive& directive) {
  std::vector<std::string> words;
  for (const Token& token : directive.tokens) {
    if (token.text != "(" && token.text != ")") words.push_back(token.text);
  }
  const bool tests = directive.name == "ifndef" ? words.size() == 3
                                                : directive.name == "if" && words.size() == 5 &&
                                                      words[2] == "!" && words[3] == "defined";
  return tests ? words.back() : "";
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
    if (depth == 1 && directive.name == "define" && directive.macro() != nullptr)
      defined |= directive.macro()->text == guard;
    if (depth == 0 && directive.is_pragma_once()) outline.once = true;
  }
  if (depth != 0) outline.balanced = false;
  if (enclosed && defined && outline.balanced) outline.guard = guard;
}

// Groups a file's tokens into lines.
class OutlineBuilder {
 public:
  OutlineBuilder(std::string_view text, std::span<const std::string> names) : text_(text), names_(names) {}

  void add(CXTokenKind kind, size_t offset, size_t end) {
    pass_gap(offset);
    passed_ = end;
    // Outside a literal or a name, what is not ASCII is a space to the preprocessor, or else an error.
    if (kind == CXToken_Comment || (kind == CXToken_Punctuation && (text_[offset] & 0x80) != 0)) return;
    const bool may_be_mention = !names_.empty() && is_one_of(kind, {CXToken_Identifier, CXToken_Keyword});
    if (is_code_ && !may_be_mention) return;
    Token token{offset, end, plain_spelling(text_.substr(offset, end - offset))};
    if (may_be_mention && std::ranges::count(names_, token.text) > 0) outline_.mentions.push_back(token);
    is_code_ |= line_.empty() && token.text != "#" && token.text != "_Pragma";
    if (!is_code_) line_.push_back(std::move(token));
  }

  Outline finish() && {
    // A comment that never ends makes no token.
    const size_t open_comment = text_.find('/', passed_);
    outline_.balanced = without_splices(text_.substr(passed_)).find('*') == std::string::npos;
    pass_gap(outline_.balanced ? text_.size() : open_comment);
    end_line(text_.size());
    find_structure(outline_, !code_before_ && !code_after_);
    return std::move(outline_);
  }

 private:
  // libclang does not say which token begins a line, but between tokens there is only space.
  void pass_gap(size_t end) {
    for (size_t at = passed_; at < std::min(end, text_.size()); ++at) {
      if (text_[at] == '\n' || text_[at] == '\r') return end_line(at);
      if (text_[at] != ' ') at += std::max<size_t>(splice_at(text_.substr(at)), 1) - 1;
    }
  }

  void end_line(size_t end) {
    std::vector<Token> tokens = std::exchange(line_, {});
    if (!std::exchange(is_code_, false) && tokens.empty()) return;
    if (tokens.size() == 4 && tokens[0].text == "_Pragma" && tokens[2].text == "\"once\"") {
      const size_t last = tokens[3].end;
      tokens = {{tokens[0].offset, last, "#"}, {last, last, "pragma"}, {last, last, "once"}};
    }
    code_after_ = tokens.empty() || tokens[0].text != "#";
    code_before_ |= code_after_ && outline_.directives.empty();
    if (code_after_) return;
    for (; counted_ < end; ++counted_) {
      if (text_[counted_] == '\n' || (text_[counted_] == '\r' && text_.substr(counted_, 2) != "\r\n"))
        ++lines_;
    }
    outline_.directives.push_back(
        {tokens[0].offset, end, lines_ + 2, tokens.size() > 1 ? tokens[1].text : "", std::move(tokens)});
  }

  const std::string_view text_;
  const std::span<const std::string> names_;
  Outline outline_;
  std::vector<Token> line_;  // none are kept of code
  bool is_code_ = false;
  bool code_before_ = false;
  bool code_after_ = false;
  size_t passed_ = 0;
  size_t counted_ = 0;
  uint64_t lines_ = 0;  // that end before `counted_`
};

}  // namespace

Outline lexed_outline(std::string_view text, std::span<const std::string> names) {
  OutlineBuilder builder(text, names);
  const TranslationUnit unit({"-xcl", "-cl-no-stdinc", "-nostdinc", "-undef", "-w", "--target=spir64"},
                             {{kSourcePath, std::string(kSkipAll).append(text)}},
                             CXTranslationUnit_SingleFileParse | CXTranslationUnit_SkipFunctionBodies);
  unit.visit_tokens(kSkipAll.size() + (text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0),
                    [&](CXTokenKind kind, size_t offset, size_t end) {
                      builder.add(kind, offset - kSkipAll.size(), end - kSkipAll.size());
                    });
  return std::move(builder).finish();
}

}  // namespace clc::frontend
