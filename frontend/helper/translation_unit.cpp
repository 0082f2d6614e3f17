#include "frontend/helper/translation_unit.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "embedded/opencl_base_header.hpp"

namespace clc::frontend {

TranslationUnit::TranslationUnit(const std::vector<std::string>& arguments,
                                 std::map<std::string, std::string> files, unsigned flags) {
  files[kBaseHeaderPath] = embedded::opencl_base_header;
  std::vector<CXUnsavedFile> unsaved;
  unsaved.reserve(files.size());
  for (const auto& [path, text] : files) unsaved.push_back({path.c_str(), text.data(), text.size()});
  std::vector<const char*> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), &std::string::c_str);

  CXTranslationUnit unit = nullptr;
  const CXErrorCode status =
      clang_parseTranslationUnit2(index_.get(), kSourcePath, words.data(), words.size(), unsaved.data(),
                                  unsaved.size(), flags | CXTranslationUnit_KeepGoing, &unit);
  unit_.reset(unit);
  if (status == CXError_Crashed) throw Error(kLibclangCrashed);
  if (status != CXError_Success) fail("libclang cannot parse the source with these options");
}

std::string_view TranslationUnit::text_of(CXFile file) const {
  size_t size = 0;
  const char* text = clang_getFileContents(get(), file, &size);
  return {text, size};
}

std::vector<CompileError> TranslationUnit::errors() const {
  std::vector<CompileError> errors;
  for (unsigned index = 0, count = clang_getNumDiagnostics(get()); index < count; ++index) {
    CXDiagnostic diagnostic = clang_getDiagnostic(get(), index);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      errors.push_back({place_of(clang_getDiagnosticLocation(diagnostic)),
                        string_of(clang_getDiagnosticSpelling(diagnostic))});
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return errors;
}

void TranslationUnit::visit_tokens(size_t offset,
                                   const std::function<void(CXTokenKind, size_t, size_t)>& visit) const {
  const auto location = [&](size_t at) { return clang_getLocationForOffset(get(), source(), at); };
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(get(), clang_getRange(location(offset), location(text_of(source()).size())), &tokens,
                 &count);
  for (const CXToken& token : std::span(tokens, count)) {
    const CXSourceRange extent = clang_getTokenExtent(get(), token);
    visit(clang_getTokenKind(token), place_of(clang_getRangeStart(extent)).offset,
          place_of(clang_getRangeEnd(extent)).offset);
  }
  clang_disposeTokens(get(), tokens, count);
}

std::string string_of(CXString text) {
  const char* letters = clang_getCString(text);
  std::string result = letters != nullptr ? letters : "";
  clang_disposeString(text);
  return result;
}

Place place_of(CXSourceLocation location) {
  Place place;
  clang_getExpansionLocation(location, &place.file, nullptr, nullptr, &place.offset);
  return place;
}

std::vector<CXCursor> children_of(CXCursor parent) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor, CXClientData into) {
    static_cast<std::vector<CXCursor>*>(into)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(parent, collect, &children);
  return children;
}

}  // namespace clc::frontend
