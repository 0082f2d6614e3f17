#include "frontend/helper/integers.hpp"

#include "common/base/error.hpp"
#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {

std::vector<std::string> integers_in(const Request& request) {
  const TranslationUnit unit({"-x", "c", "-w", "-nostdinc", "-Werror=implicit-function-declaration"},
                             {{kSourcePath, request.source}}, 0);
  if (const std::vector<CompileError> errors = unit.errors(); !errors.empty()) throw Error(errors[0].text);
  std::vector<std::string> values;
  const auto visit = [](CXCursor cursor, CXCursor /*parent*/, CXClientData into) {
    if (clang_getCursorKind(cursor) != CXCursor_VarDecl) return CXChildVisit_Recurse;
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    const bool is_integer = result != nullptr && clang_EvalResult_getKind(result) == CXEval_Int;
    static_cast<std::vector<std::string>*>(into)->push_back(
        is_integer ? std::to_string(clang_EvalResult_getAsLongLong(result)) : "");
    clang_EvalResult_dispose(result);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(unit.root(), visit, &values);
  return values;
}

}  // namespace clc::frontend
