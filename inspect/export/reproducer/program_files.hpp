#pragma once

#include "common/base/source_tree.hpp"
#include "inspect/export/reproducer/output_folder.hpp"

namespace clc::inspect {

// Writes the source as STEM.cl, and its headers in STEM_headers/ with each #include pointed at them.
// Returns the options with which it builds from inside the folder.
std::string write_source_files(const SourceTree& tree, const std::string& options, const std::string& stem,
                               OutputFolder& folder);

}  // namespace clc::inspect
