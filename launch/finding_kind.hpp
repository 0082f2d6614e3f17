#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clc {

// In the order in which one may bring about the next.
enum class FindingKind : uint8_t { kDivergence, kBadAccess, kRace, kUninitialized, kOverflow };

inline constexpr std::array kFindingKindNames{"divergence", "bad_access", "race", "uninitialized",
                                              "overflow"};

inline const char* name_of(FindingKind kind) { return kFindingKindNames.at(static_cast<size_t>(kind)); }

}  // namespace clc
