#pragma once

#include "format/schema/layout.hpp"

// Files and folders that appear whole or not at all.
namespace clc::format {

// Creates a folder that only its owner can enter; it may exist already.
void create_private_folder(const fs::path& folder);
// Puts a file in place whole, unless it exists. Returns whether it did.
bool publish_file(const fs::path& path, std::string_view content);

}  // namespace clc::format
