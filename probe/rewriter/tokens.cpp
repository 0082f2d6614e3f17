#include "probe/rewriter/tokens.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/one_of.hpp"

namespace clc::probe {

void Tokens::add(Token token, clang::SourceLocation location) {
  const int step = token.kind == clang::tok::l_paren ? 1 : token.kind == clang::tok::r_paren ? -1 : 0;
  depths_.push_back((depths_.empty() ? 0 : depths_.back()) + step);
  if (location.isValid()) indices_.emplace(location.getRawEncoding(), tokens_.size());
  tokens_.push_back(std::move(token));
}

std::optional<size_t> Tokens::find(clang::SourceLocation location) const {
  const auto found = indices_.find(location.getRawEncoding());
  return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

Span Tokens::span_of(clang::SourceRange range) const {
  const std::optional<size_t> first = find(range.getBegin());
  const std::optional<size_t> last = find(range.getEnd());
  if (!first || !last || *last < *first) fail("it has a construct that the rewriter cannot place");
  // For clang, (float4)(x) ends ahead of its last parenthesis.
  Span span{*first, *last + 1};
  // And to_global(p) begins at its argument.
  while (span.begin >= 2 && depths_[span.end - 1] < depths_[span.begin - 1]) span.begin -= 2;
  while (span.end < size() && depths_[span.end - 1] > (span.begin == 0 ? 0 : depths_[span.begin - 1]))
    ++span.end;
  return span;
}

size_t Tokens::separator(size_t from) const {
  size_t at = from;
  while (depths_.at(at) != depths_[from - 1] ||
         !is_one_of(tokens_[at].kind, {clang::tok::comma, clang::tok::semi}))
    ++at;
  return at;
}

std::string Tokens::text(Span span, std::vector<Splice> splices) const {
  using namespace clang::tok;
  std::stable_sort(splices.begin(), splices.end(),
                   [](const Splice& a, const Splice& b) { return a.span.begin < b.span.begin; });
  std::string text;
  size_t at = span.begin;
  const auto copy_up_to = [&](size_t end) {
    for (; at < end; ++at) {
      const bool ends_line = depths_[at] == 0 && is_one_of(tokens_[at].kind, {semi, l_brace, r_brace});
      text.append(tokens_[at].text).push_back(ends_line ? '\n' : ' ');
    }
  };
  for (const Splice& splice : splices) {
    if (splice.span.begin < at) fail("it has a construct that the rewriter cannot place");
    copy_up_to(splice.span.begin);
    text.append(splice.text).push_back(' ');
    at = splice.span.end;
  }
  copy_up_to(span.end);
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

}  // namespace clc::probe
