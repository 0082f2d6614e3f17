#pragma once

#include "common/opencl/quirks.hpp"
#include "format/schema/manifest.hpp"

// What --anonymous makes of a capture's texts.
namespace clc::inspect {

// Each absolute path in a message becomes its last part.
std::string message_without_folders(std::string_view text);

// The layer makes one text of a replacement and its headers, and marks where each came from. The result has
// the same length, so places in it stay right.
std::string line_markers_without_folders(std::string source);

// Macros stay, since the program needs them.
std::string anonymous_options(std::string_view options, const Quirks& driver = {});

format::Manifest anonymous_manifest(format::Manifest manifest);

// One about a change still says what became of it. `original` is the manifest as it was.
std::string anonymous_notice(const std::string& text, const format::Manifest& original);

}  // namespace clc::inspect
