#pragma once

#include <string>

namespace clc::inspect {

// The hunks of a unified diff; empty if the texts differ in their line ends at most.
std::string unified_diff(std::string_view a, std::string_view b);

// The same for two disassemblies, with B's ids named as A's. Throws Error for a malformed module.
std::string spirv_diff(std::string_view a, std::string_view b);

}  // namespace clc::inspect
