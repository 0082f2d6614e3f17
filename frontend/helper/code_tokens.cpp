#include "frontend/helper/code_tokens.hpp"

#include <algorithm>
#include <span>

#include "common/base/one_of.hpp"

namespace clc::frontend {

CodeTokens::CodeTokens(const TranslationUnit& unit, const Outline& outline) : source_(unit.source()) {
  const std::string_view source = unit.text_of(source_);
  std::vector<bool> is_skipped(source.size() + 1);
  const std::unique_ptr<CXSourceRangeList, decltype(&clang_disposeSourceRangeList)> skipped(
      clang_getSkippedRanges(unit.get(), source_), clang_disposeSourceRangeList);
  for (const CXSourceRange range : std::span(skipped->ranges, skipped->count))
    std::fill(is_skipped.begin() + place_of(clang_getRangeStart(range)).offset,
              is_skipped.begin() + place_of(clang_getRangeEnd(range)).offset, true);
  unit.visit_tokens(source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0,
                    [&](CXTokenKind kind, size_t begin, size_t end) {
                      if (kind == CXToken_Comment || is_skipped[begin] || outline.at(begin) != nullptr)
                        return;
                      const TextRange range{begin, end};
                      tokens_.push_back({range, without_splices(range.in(source)), tokens_.size() + 1});
                    });
  match_brackets();
}

void CodeTokens::match_brackets() {
  std::vector<size_t> open;
  for (size_t index = 0; index < size(); ++index) {
    if (is_one_of(text(index), {"(", "[", "{"})) open.push_back(index);
    if (!is_one_of(text(index), {")", "]", "}"}) || open.empty()) continue;
    tokens_[open.back()].behind = index + 1;
    open.pop_back();
  }
}

std::string_view CodeTokens::text(size_t index) const {
  return index < size() ? tokens_[index].text : std::string_view();
}

size_t CodeTokens::index_of(CXSourceLocation location) const {
  const size_t offset = place_of(location).offset;
  return std::partition_point(tokens_.begin(), tokens_.end(),
                              [&](const CodeToken& token) { return token.range.begin < offset; }) -
         tokens_.begin();
}

TokenRun CodeTokens::run_of(CXCursor cursor) const {
  const CXSourceRange extent = clang_getCursorExtent(cursor);
  const CXSourceLocation start = clang_getRangeStart(extent);
  const CXSourceLocation stop = clang_getRangeEnd(extent);
  // To clang_File_isEqual, all files that exist only in memory may be the same.
  if (place_of(start).file != source_ || place_of(stop).file != source_) return {};
  TokenRun run{index_of(start), index_of(stop)};
  // libclang moves an end out of a macro's body, but leaves one in a macro's argument where it is.
  if (clang_Location_isFromMainFile(stop) == 0 && run.end < size()) {
    ++run.end;
    while (text(run.end) == "(") run.end = behind(run.end);
  }
  return run.begin < run.end ? run : TokenRun{};
}

size_t CodeTokens::find(std::string_view wanted, TokenRun run) const {
  size_t index = run.begin;
  while (index < run.end && text(index) != wanted) index = behind(index);
  return std::min(index, run.end);
}

void visit_descendants(CXCursor parent, std::function<void(CXCursor)> visit) {
  const auto forward = [](CXCursor cursor, CXCursor, CXClientData to) {
    (*static_cast<std::function<void(CXCursor)>*>(to))(cursor);
    return CXChildVisit_Recurse;
  };
  clang_visitChildren(parent, forward, &visit);
}

}  // namespace clc::frontend
