#include "frontend/helper/active_text.hpp"

#include "frontend/helper/lexed_outline.hpp"
#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {

std::string active_text(const Request& request) {
  const TranslationUnit unit(
      device_arguments(request), {{kSourcePath, request.source}},
      CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies);
  std::string text = request.source;
  const auto blank = [&](size_t begin, size_t end) { text.replace(begin, end - begin, end - begin, ' '); };
  if (text.starts_with(kByteOrderMark)) blank(0, kByteOrderMark.size());
  const std::unique_ptr<CXSourceRangeList, decltype(&clang_disposeSourceRangeList)> skipped(
      clang_getSkippedRanges(unit.get(), unit.source()), clang_disposeSourceRangeList);
  for (const CXSourceRange range : std::span(skipped->ranges, skipped->count))
    blank(place_of(clang_getRangeStart(range)).offset, place_of(clang_getRangeEnd(range)).offset);
  for (const Directive& directive : lexed_outline(request.source).directives) {
    if (directive.opens_conditional() || directive.continues_conditional() || directive.name == "endif" ||
        directive.is_line_marker())
      blank(directive.offset, directive.end);
  }
  unit.visit_tokens(0, [&](CXTokenKind kind, size_t offset, size_t end) {
    if (kind == CXToken_Comment) blank(offset, end);
  });
  return text;
}

}  // namespace clc::frontend
