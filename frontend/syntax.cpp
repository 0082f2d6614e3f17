#include "frontend/syntax.hpp"

#include "frontend/helper_process.hpp"

namespace clc::frontend {

Syntax syntax_of(std::string source, const std::string& kernel, const std::string& options,
                 const Macros& macros) {
  return ask_helper({Question::kSyntax, std::move(source), options, macros, {}, kernel}).syntax;
}

}  // namespace clc::frontend
