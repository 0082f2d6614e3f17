#pragma once

#include <optional>

#include "common/base/file.hpp"
#include "format/schema/manifest.hpp"

namespace clc::format {

// Throws Error if the folder is no capture, or is of another major version.
Manifest read_manifest(const fs::path& folder);

// Throws Error if the file is there and unreadable.
std::optional<Failure> read_failure(const fs::path& folder);

}  // namespace clc::format
