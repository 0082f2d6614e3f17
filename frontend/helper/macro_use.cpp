#include "frontend/helper/macro_use.hpp"

#include "frontend/helper/header_search.hpp"
#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {

std::vector<std::string> never_expanded(const Request& request) {
  std::vector<std::string> arguments = device_arguments(request);
  std::erase(arguments, "-w");
  arguments.insert(arguments.end(),
                   {"-Wno-everything", "-Werror=unused-macros", "-I", HeaderSearch::kEmbeddedFolder});
  // Clang reports only on the macros that the source itself defines.
  std::string source;
  std::map<size_t, std::string> defined_at;
  for (const std::string& name : request.names) {
    source += "#undef " + name + "\n#define ";
    defined_at[source.size()] = name;
    source += name + " 1\n";
  }
  source.append(request.source, request.source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  std::map<std::string, std::string> files = HeaderSearch(request).embedded();
  files[kSourcePath] = source;
  const TranslationUnit unit(arguments, files, CXTranslationUnit_SkipFunctionBodies);
  std::vector<std::string> unused;
  for (const CompileError& error : unit.errors()) {
    if (error.place.file == unit.source() && defined_at.contains(error.place.offset))
      unused.push_back(defined_at[error.place.offset]);
  }
  return unused;
}

}  // namespace clc::frontend
