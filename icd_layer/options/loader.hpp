#pragma once

#include <string>
#include <vector>

#include "common/file.hpp"

// What the launcher and the layer both need to know about ICD loaders.
namespace clc {

bool loader_has_layers(const fs::path& loader);
bool loader_takes_filenames(const fs::path& loader);

// The driver libraries that a loader would open: OCL_ICD_FILENAMES, then the vendors folder.
std::vector<std::string> driver_libraries();

// A variable's colon-separated list with `library` first, and nowhere else.
std::string list_with_first(const char* variable, const fs::path& library);

}  // namespace clc
