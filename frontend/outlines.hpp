#pragma once

#include "frontend/frontend.hpp"
#include "frontend/text/directives.hpp"

// What clang makes of a program's directives and macros. No file is read, and failures throw Error.
namespace clc::frontend {

// One for each file, with the mentions of `names`.
std::vector<Outline> outlines_of(const SourceTree& tree, std::vector<std::string> names = {});
inline Outline outline_of(std::string_view text) { return outlines_of({{.text = std::string(text)}}).at(0); }

// Those of `names` that the program would neither expand nor test, were they macros. It must not define them.
std::vector<std::string> unused_macros(const SourceTree& tree, const std::string& options,
                                       const Macros& macros, std::vector<std::string> names);

}  // namespace clc::frontend
