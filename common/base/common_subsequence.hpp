#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace clc {

using IndexPair = std::pair<uint32_t, uint32_t>;

// The places of a longest common subsequence, in order. It takes linear memory, and time for each difference.
std::vector<IndexPair> common_subsequence(std::span<const uint64_t> a, std::span<const uint64_t> b);

}  // namespace clc
