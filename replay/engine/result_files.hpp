#pragma once

#include "common/base/file.hpp"
#include "launch/stored_bytes.hpp"

// A folder of memory that passes between experiments: regions of a snapshot, each with its chunks' hashes.
namespace clc::replay {

fs::path region_file(const fs::path& folder, size_t region);
fs::path hashes_file(const fs::path& folder, size_t region);

void save_region(const fs::path& folder, size_t region, ByteView bytes);
// False for an empty `folder`.
bool has_region(const fs::path& folder, size_t region);
std::vector<Hash> saved_hashes(const fs::path& folder, size_t region);
// Throws Error if it ends before `into` is full.
void read_saved(const fs::path& folder, size_t region, uint64_t offset, std::span<std::byte> into);

}  // namespace clc::replay
