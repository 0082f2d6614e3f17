#include "frontend/text/directives.hpp"

#include <algorithm>
#include <span>

#include "common/base/one_of.hpp"

namespace clc::frontend {
namespace {

constexpr size_t kFirstOfOperand = 2;

std::span<const Token> operand_of(const Directive& directive) {
  return std::span(directive.tokens).subspan(std::min(kFirstOfOperand, directive.tokens.size()));
}

std::string spelling_of(std::span<const Token> tokens) {
  std::string text;
  for (size_t index = 0; index < tokens.size(); ++index)
    text += (index > 0 && tokens[index - 1].end < tokens[index].offset ? " " : "") + tokens[index].text;
  return text;
}

// Those of the header's name that `tokens` begin with, if any.
std::span<const Token> header_name_in(std::span<const Token> tokens) {
  if (tokens.empty() || tokens[0].text.starts_with('"')) return tokens.first(tokens.empty() ? 0 : 1);
  const auto closing = std::ranges::find(tokens, ">", &Token::text);
  return tokens.first(tokens[0].text == "<" && closing != tokens.end() ? closing - tokens.begin() + 1 : 0);
}

// Of a #define. In angle brackets, a parameter is still replaced.
bool holds_parameter(std::span<const Token> name, std::span<const Token> operand) {
  if (operand.size() < 2 || operand[1].text != "(" || operand[0].end != operand[1].offset) return false;
  const std::span parameters(operand.begin() + 1, std::ranges::find(operand, ")", &Token::text));
  return std::ranges::find_first_of(name, parameters, {}, &Token::text, &Token::text) != name.end();
}

}  // namespace

std::string Directive::operand() const { return spelling_of(operand_of(*this)); }

const Token* Directive::macro() const {
  return (name == "define" || name == "undef") && !operand_of(*this).empty() ? &tokens[kFirstOfOperand]
                                                                             : nullptr;
}

std::string Directive::header() const { return spelling_of(header_name_in(operand_of(*this))); }

std::vector<HeaderTest> Directive::header_tests() const {
  std::vector<HeaderTest> tests;
  const std::span<const Token> operand = operand_of(*this);
  for (size_t index = 0; index < operand.size(); ++index) {
    const Token& word = operand[index];
    const bool is_next = word.text == "__has_include_next";
    if ((word.text != kHasInclude && !is_next) || &word == macro()) continue;
    const bool is_call = index + 1 < operand.size() && operand[index + 1].text == "(";
    // Anywhere but in a macro, the bare word only asks whether the compiler knows it.
    if (!is_call && name != "define") continue;
    HeaderTest& test = tests.emplace_back(HeaderTest{word.offset, word.end, "", is_next});
    if (!is_call) continue;
    const std::span<const Token> header = header_name_in(operand.subspan(index + 2));
    const size_t closing = index + 2 + header.size();
    if (closing == operand.size() || operand[closing].text != ")" ||
        (name == "define" && holds_parameter(header, operand)))
      continue;
    test.end = operand[closing].end;
    test.header = spelling_of(header);
  }
  return tests;
}

bool Directive::pastes() const { return std::ranges::count(tokens, "##", &Token::text) > 0; }

const Directive* Outline::at(size_t offset) const {
  const auto found = std::partition_point(directives.begin(), directives.end(),
                                          [&](const Directive& directive) { return directive.end < offset; });
  return found != directives.end() && found->offset <= offset ? &*found : nullptr;
}

IncludeKind kind_of(const Include& include, std::string_view text) {
  const std::string bytes =
      without_splices(text.substr(std::min<size_t>(include.offset, text.size()), include.length));
  if (bytes.empty()) return IncludeKind::kOption;
  return bytes[0] == '_'   ? IncludeKind::kTest
         : bytes[0] == 'i' ? IncludeKind::kImport
                           : IncludeKind::kDirective;
}

size_t splice_at(std::string_view text) {
  const size_t backslash = text.starts_with('\\') ? 1 : text.starts_with("?\?/") ? 3 : 0;
  const size_t end = backslash > 0 ? text.find_first_not_of(" \t\v\f", backslash) : std::string_view::npos;
  if (end == std::string_view::npos || !is_one_of(text[end], {'\n', '\r'})) return 0;
  return end + (is_one_of(text.substr(end, 2), {"\r\n", "\n\r"}) ? 2 : 1);
}

std::string without_splices(std::string_view text) {
  std::string joined;
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t length = text[at] == '\\' || text[at] == '?' ? splice_at(text.substr(at)) : 0;
    if (length == 0) continue;
    joined += text.substr(copied, at - copied);
    copied = at + length;
    at = copied - 1;
  }
  return joined.append(text.substr(copied));
}

}  // namespace clc::frontend
