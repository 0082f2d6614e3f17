#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clc {

enum class FindingKind : uint8_t {
  // In a kernel, in the order in which one may bring about the next.
  kDivergence,
  kBadAccess,
  kRace,
  kUninitialized,
  kOverflow,
  // On the host, likewise.
  kFailedCall,
  kReleasedArgument,
  kHostMemory,
  kMapped,
  kUnordered,
  // Waste.
  kRebuild,
  kNeedlessWait,
  kRepeatedUpload,
  kReallocation,
  // Advice on a kernel.
  kNan,
  // Advice on a line, for a GPU.
  kUncoalesced,
  kBankConflict,
  kDivergent,
  kContended,
};

inline constexpr std::array kFindingKindNames{
    "divergence",        "bad_access",   "race",   "uninitialized", "overflow",      "failed_call",
    "released_argument", "host_memory",  "mapped", "unordered",     "rebuild",       "needless_wait",
    "repeated_upload",   "reallocation", "nan",    "uncoalesced",   "bank_conflict", "divergent",
    "contended"};

inline bool comes_from_counting_lines(FindingKind kind) { return kind >= FindingKind::kUncoalesced; }

inline const char* name_of(FindingKind kind) { return kFindingKindNames.at(static_cast<size_t>(kind)); }

}  // namespace clc
