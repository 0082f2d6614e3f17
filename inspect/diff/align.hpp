#pragma once

#include <array>

#include "common/base/common_subsequence.hpp"

namespace clc::inspect {

// Hashes of a launch, from the most particular to its kernel's name alone.
using AlignmentKeys = std::array<uint32_t, 4>;

// Pairs items in order: first those that agree most closely, then what lies between them by ever looser
// keys. Items whose last keys differ are never paired. Takes near-linear time.
std::vector<IndexPair> align(const std::vector<AlignmentKeys>& a, const std::vector<AlignmentKeys>& b);

}  // namespace clc::inspect
