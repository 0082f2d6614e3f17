#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <memory>

#include "frontend/text/clang_arguments.hpp"
#include "frontend/text/messages.hpp"

namespace clc::frontend {

constexpr const char* kLibclangCrashed = "libclang crashed or ran out of memory on the source";

// Where the source is taken to be. No such folder exists.
constexpr const char* kSourcePath = "/.clcapture/source/source.cl";

// What clang_getAddressSpace returns: clang's LangAS.
constexpr unsigned kLocalSpace = 2;
constexpr unsigned kConstantSpace = 3;

struct Place {
  CXFile file = nullptr;
  unsigned offset = 0;
};

struct CompileError {
  Place place;
  std::string text;
};

inline std::vector<std::string> device_arguments(const Request& request) {
  return clang_arguments(request.options, request.macros);
}

// OpenCL C, parsed as far as errors allow.
class TranslationUnit {
 public:
  // `files` exist only in memory, by path. `flags` are CXTranslationUnit_Flags.
  TranslationUnit(const std::vector<std::string>& arguments, std::map<std::string, std::string> files,
                  unsigned flags);

  CXTranslationUnit get() const { return unit_.get(); }
  CXCursor root() const { return clang_getTranslationUnitCursor(get()); }
  CXFile source() const { return clang_getFile(get(), kSourcePath); }
  std::string_view text_of(CXFile file) const;
  std::vector<CompileError> errors() const;
  // Those of the source from `offset` on, in every branch and with comments, each with its two ends.
  void visit_tokens(size_t offset, const std::function<void(CXTokenKind, size_t, size_t)>& visit) const;

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_{clang_createIndex(0, 0), clang_disposeIndex};
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_{
      nullptr, clang_disposeTranslationUnit};
};

// Disposes of `text`.
std::string string_of(CXString text);
// Inside a macro, where the macro was used.
Place place_of(CXSourceLocation location);
std::vector<CXCursor> children_of(CXCursor parent);

}  // namespace clc::frontend
