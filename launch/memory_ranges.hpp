#pragma once

#include <set>

#include "launch/capture_types.hpp"
#include "launch/stored_bytes.hpp"

namespace clc {

// Bytes of a snapshot that are read as one type.
struct MemoryRange {
  enum class Role : uint8_t {
    kArgument,       // a buffer or an image; or from a pointer up to the next one into its allocation
    kBeforePointer,  // the whole elements ahead of an allocation's first pointer, with that pointer's type
    kUntyped,        // other SVM or USM: what no argument points into, and bytes ahead of those elements
    kOutOfReach,     // the rest of a buffer beneath an image
  };

  Role role = Role::kArgument;
  std::string name;
  std::optional<size_t> argument;  // only for kArgument
  TypeRef type;
  std::string why_untyped;                 // as in TypedArgument
  const format::Memory* memory = nullptr;  // the argument's own, or else the region's
  size_t region = 0;
  uint64_t offset = 0;  // in the allocation
  StoredBytes before;
  std::optional<StoredBytes> after;
  uint64_t indexable_size = 0;

  uint64_t size() const { return before.size; }
  // For showing an argument whole: it goes on past later pointers, as long as they have its type.
  MemoryRange as_indexed() const;
};

// Of a snapshot's regions that no argument points into, the indices of those that get a range; or else all.
using RegionChoice = std::optional<std::set<size_t>>;

// One for each memory argument that the snapshot holds, in order, so aliases overlap. Then the rest of the
// snapshot, by its allocations' order of creation. Empty without a snapshot.
// Without a `reader`, they only say where they are.
std::vector<MemoryRange> memory_ranges(const format::ContentReader* reader, format::LaunchRef launch,
                                       std::span<const TypedArgument> arguments,
                                       RegionChoice others = std::nullopt);

// Whether it may hold floats that its type does not show. Plain bytes often do, as in OpenCV.
bool may_hide_floats(const MemoryRange& range);
// Why a search for NaNs is blind to a launch that changed this range.
std::string changed_untyped_memory(const MemoryRange& range, bool has_snapshot);

// The words to put behind a difference in memory whose type could not be worked out; else empty.
std::string untyped_remark(const std::string& why_untyped);

}  // namespace clc
