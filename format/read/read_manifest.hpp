#pragma once

#include "common/base/file.hpp"
#include "format/schema/manifest.hpp"

namespace clc::format {

// Throws Error if the folder is no capture, or is of another major version.
Manifest read_manifest(const fs::path& folder);

}  // namespace clc::format
