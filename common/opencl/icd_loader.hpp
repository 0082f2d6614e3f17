#pragma once

#include <string>
#include <vector>

#include "common/base/file.hpp"

// How ICD loaders find their drivers and layers.
namespace clc {

bool loader_has_layers(const fs::path& loader);
bool loader_takes_filenames(const fs::path& loader);

// The driver libraries that a loader would open: those of the vendors folder, then OCL_ICD_FILENAMES.
std::vector<std::string> driver_libraries();

// The entries of a colon-separated variable, less clcapture's layer.
std::vector<std::string> entries_but_our_layer(const char* variable);
// The variable's value with clcapture's layer first, and nowhere else.
std::string list_with_our_layer(const char* variable);

}  // namespace clc
