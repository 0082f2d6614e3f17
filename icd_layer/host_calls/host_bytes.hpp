#pragma once

#include <optional>

#include "format/schema/area.hpp"

// Bytes in the application's memory, as an Area whose offset is their address.
namespace clc::layer {

// Of bytes that are certain to be there.
uint64_t hash_of_bytes(const format::Area& bytes);
// The same, for those that may have been freed. None if they have left the address space.
std::optional<uint64_t> hash_if_mapped(const format::Area& bytes);

inline bool overlap(const format::Area& one, const format::Area& other) {
  return one.offset < other.end() && other.offset < one.end();
}

// While it is on, glibc overwrites what is freed, so that a free shows as a change.
void show_frees(bool is_on);

}  // namespace clc::layer
