#include "frontend/helper/active_text.hpp"

#include "frontend/helper/translation_unit.hpp"
#include "frontend/text/directives.hpp"

namespace clc::frontend {

std::string active_text(const Request& request) {
  const TranslationUnit unit(
      device_arguments(request), {{kSourcePath, request.source}},
      CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies);
  std::string text = request.source;
  const auto blank = [&](size_t begin, size_t end) { text.replace(begin, end - begin, end - begin, ' '); };
  const auto blank_range = [&](CXSourceRange range) {
    blank(place_of(clang_getRangeStart(range)).offset, place_of(clang_getRangeEnd(range)).offset);
  };
  const std::unique_ptr<CXSourceRangeList, decltype(&clang_disposeSourceRangeList)> skipped(
      clang_getSkippedRanges(unit.get(), unit.source()), clang_disposeSourceRangeList);
  for (const CXSourceRange range : std::span(skipped->ranges, skipped->count)) blank_range(range);
  for (const Directive& directive : outline_of(request.source).directives) {
    if (directive.opens_conditional() || directive.continues_conditional() || directive.name == "endif" ||
        directive.is_line_marker())
      blank(directive.offset, directive.end);
  }
  const auto location = [&](unsigned offset) {
    return clang_getLocationForOffset(unit.get(), unit.source(), offset);
  };
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit.get(), clang_getRange(location(0), location(text.size())), &tokens, &count);
  for (const CXToken& token : std::span(tokens, count)) {
    if (clang_getTokenKind(token) == CXToken_Comment) blank_range(clang_getTokenExtent(unit.get(), token));
  }
  clang_disposeTokens(unit.get(), tokens, count);
  return text;
}

}  // namespace clc::frontend
