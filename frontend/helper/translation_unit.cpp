#include "frontend/helper/translation_unit.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "embedded/opencl_base_header.hpp"
#include "frontend/text/options.hpp"

namespace clc::frontend {
namespace {

constexpr const char* kBaseHeaderPath = "/.clcapture/opencl-c-base.h";

// The nearest version that this clang knows.
std::string known_language(std::string_view wanted) {
  std::string version = lowercase(wanted);
  if (version.starts_with("clc++")) return version == "clc++2021" ? version : "clc++";
  if (version == "cl1.0" || version == "cl1.1" || version == "cl1.2" || version == "cl2.0") return version;
  return version.starts_with("cl2") ? "cl2.0" : "cl3.0";
}

}  // namespace

std::vector<std::string> device_arguments(const Request& request) {
  const bool narrow = std::ranges::count(request.macros, "__SIZEOF_POINTER__=4") > 0;
  // -undef drops the macros by which SPIR claims every extension, and the sizes with them.
  std::vector<std::string> arguments = split(
      "-xcl -undef -nostdinc -cl-no-stdinc -w -ferror-limit=0 -Xclang -fdeclare-opencl-builtins "
      "-D__clang__ -D__clang_major__=15",
      ' ');
  const std::string word = narrow ? "int" : "long";
  arguments.insert(arguments.end(),
                   {narrow ? "--target=spir" : "--target=spir64", "-D__SIZE_TYPE__=unsigned " + word,
                    "-D__UINTPTR_TYPE__=unsigned " + word, "-D__PTRDIFF_TYPE__=" + word,
                    "-D__INTPTR_TYPE__=" + word, "-include", kBaseHeaderPath});
  for (const std::string& macro : request.macros) {
    if (!macro.empty() && macro[0] != '\0') arguments.push_back("-D" + macro);
  }
  std::string language = "cl1.2";
  for (const BuildOption& option : parse_options(request.options.c_str())) {
    if (option.flag == "-cl-std=") language = known_language(option.value);
    if (option.flag == "-cl-fast-relaxed-math") arguments.push_back(option.flag);
    if ((option.flag == "-D" || option.flag == "-U") && !option.value.empty()) {
      arguments.push_back(option.flag + option.value);
    }
  }
  arguments.push_back("-cl-std=" + language);
  return arguments;
}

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
