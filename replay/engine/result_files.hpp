#pragma once

#include <fmt/core.h>

#include "common/base/file.hpp"

// What a folder holds that an experiment saved its result in: each region of the snapshot, and its chunks'
// hashes.
namespace clc::replay {

inline fs::path region_file(const fs::path& folder, size_t region) { return folder / std::to_string(region); }
inline fs::path hashes_file(const fs::path& folder, size_t region) {
  return folder / fmt::format("{}.hashes", region);
}

}  // namespace clc::replay
