#pragma once

#include <span>

#include "format/schema/records.hpp"

namespace clc::format {

// A hash of the files, options, specializations and inputs: equal builds have equal keys in any capture.
std::string program_key(const Build& build, std::span<const std::string> input_keys);

// Enough of a key to tell it from the others.
inline std::string program_id(const std::string& key) { return key.substr(0, 12); }

}  // namespace clc::format
