#pragma once

#include "probe/rewriter/program.hpp"

namespace clc::probe {

// The most bytes of a struct or an array that a note holds.
constexpr uint64_t kLargestObject = 256;

// The numbers of a value. None for one that is too large, or that is no data. A bool is an int.
std::vector<Lane> lanes_in(const clang::ASTContext& context, clang::QualType type);

// The bytes that memory of this type, or a pointer to it, is indexed by.
Shape shape_of(const clang::ASTContext& context, clang::QualType type);

}  // namespace clc::probe
