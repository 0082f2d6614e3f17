#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/base/file.hpp"

// How ICD loaders find their drivers and layers.
namespace clc {

// As applications open them. Some boards have only the second, and it is their driver.
inline constexpr std::array kOpenClLibraries{"libOpenCL.so.1", "libOpenCL.so"};
// The second is that of ocl-icd 2.2.14.
inline constexpr std::array kLayerVariables{"OPENCL_LAYERS", "OCL_ICD_LAYERS"};

// Of those, the one that it reads; null if it has no layers.
const char* layer_variable_of(const fs::path& loader);
inline bool loader_has_layers(const fs::path& loader) { return layer_variable_of(loader) != nullptr; }
bool loader_takes_filenames(const fs::path& loader);

// The driver libraries that a loader would open: those of the vendors folder, then OCL_ICD_FILENAMES.
std::vector<std::string> driver_libraries();

// The entries of a colon-separated variable, less clcapture's libraries.
std::vector<std::string> entries_but_our_layer(const char* variable);
// The variable's value with clcapture's layer first, and nowhere else.
std::string list_with_our_layer(const char* variable);

}  // namespace clc
