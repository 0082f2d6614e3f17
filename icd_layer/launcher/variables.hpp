#pragma once

#include "common/base/scratch_folder.hpp"
#include "icd_layer/launcher/child.hpp"
#include "icd_layer/launcher/find_loader.hpp"

namespace clc::launcher {

// All that a capture needs in the application's environment.
Variables capture_variables(const Options& options, const fs::path& loader);

// Where binaries may be refused: points XDG_CACHE_HOME at a stand-in for the user's cache folder, without the
// caches of OpenCL binaries. hashcat and tinygrad give up when a binary is refused, and others would rewrite
// their entries. Null if there is nothing to hide.
std::unique_ptr<ScratchFolder> hide_binary_caches(const Options& options, Variables& variables);

}  // namespace clc::launcher
