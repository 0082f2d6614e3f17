#pragma once

#include <span>
#include <string>
#include <vector>

// What lets a driver trade accuracy for speed, and how a program is built without it. An approximation is
// named by its function, by its build option, or as below.
namespace clc::replay {

constexpr const char* kContraction = "contraction";
constexpr const char* kFastMathDecorations = "FPFastMathMode";  // of SPIR-V

// Those that a source or SPIR-V assembly, with its options, names.
std::vector<std::string> approximate_functions_in(std::string_view code);
std::vector<std::string> fast_math_options_in(std::string_view code);

// Lines to put ahead of a source.
std::string prelude_without(std::span<const std::string> approximations);
std::string options_without(std::string_view options, std::span<const std::string> approximations);
// Throws Error if it is malformed.
std::string spirv_without(const std::string& module, std::span<const std::string> approximations);

}  // namespace clc::replay
