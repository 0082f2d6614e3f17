#include "frontend/helper/local_marks.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {
namespace {

CXCursor body_of(const TranslationUnit& unit, const std::string& kernel) {
  for (const CXCursor& function : children_of(unit.root())) {
    if (function.kind != CXCursor_FunctionDecl || string_of(clang_getCursorSpelling(function)) != kernel)
      continue;
    for (const CXCursor& part : children_of(function)) {
      if (part.kind == CXCursor_CompoundStmt) return part;
    }
  }
  fail("the body of {} was not found", kernel);
}

}  // namespace

std::string with_local_marks(const Request& request) {
  const TranslationUnit unit(device_arguments(request), {{kSourcePath, request.source}}, 0);
  std::string text = request.source;
  const auto insert_behind = [&](char last, size_t offset, const std::string& mark) {
    if (offset == 0 || offset > text.size() || text[offset - 1] != last)
      fail("a macro holds the body of {}, or declares its local memory", request.kernel);
    text.insert(offset, " " + mark + " ");
  };
  // OpenCL allows local variables in a kernel's outermost scope only. From the end, so that offsets hold.
  const CXCursor body = body_of(unit, request.kernel);
  std::vector<CXCursor> statements = children_of(body);
  std::ranges::reverse(statements);
  for (const CXCursor& statement : statements) {
    for (const CXCursor& variable : children_of(statement)) {
      if (variable.kind != CXCursor_VarDecl ||
          clang_getAddressSpace(clang_getCanonicalType(clang_getCursorType(variable))) != kLocalSpace)
        continue;
      insert_behind(';', place_of(clang_getRangeEnd(clang_getCursorExtent(statement))).offset,
                    fmt::format("{}({})", kLocalVariableMark, string_of(clang_getCursorSpelling(variable))));
    }
  }
  insert_behind('{', place_of(clang_getRangeStart(clang_getCursorExtent(body))).offset + 1, kKernelStartMark);
  return text;
}

}  // namespace clc::frontend
