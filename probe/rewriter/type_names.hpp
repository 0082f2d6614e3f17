#pragma once

#include "probe/rewriter/program.hpp"

namespace clc::probe {

// As a cast writes it, without the qualifiers of its top level. A struct that has no tag gets one, in the
// unit's tokens. Throws Error for a type that OpenCL C cannot name.
std::string type_name(Unit& unit, clang::QualType type);

// "__global", or empty for the generic space.
std::string space_name(clang::LangAS space);

// An expression of that type, all zeros.
std::string zero_of(Unit& unit, clang::QualType type);
// The same as an initialiser. Empty for a type that takes none.
std::string zero_initializer(Unit& unit, clang::QualType type);

}  // namespace clc::probe
