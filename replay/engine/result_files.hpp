#pragma once

#include "common/base/file.hpp"
#include "launch/stored_bytes.hpp"

// A folder of memory that passes between experiments: a snapshot's regions or a chain's checks, each with its
// chunks' hashes.
namespace clc::replay {

fs::path region_file(const fs::path& folder, size_t region);
fs::path hashes_file(const fs::path& folder, size_t region);

// Of a range: the bytes that decide nothing, and of those, the ones that are not stored to.
fs::path mask_file(const fs::path& folder, size_t range);
fs::path untouched_file(const fs::path& folder, size_t range);

void save_region(const fs::path& folder, size_t region, ByteView bytes);
// False for an empty `folder`.
bool has_region(const fs::path& folder, size_t region);

// Reading throws Error if the file ends too soon.
HashedBytes saved_bytes(const fs::path& folder, size_t region, uint64_t offset, uint64_t size);

}  // namespace clc::replay
