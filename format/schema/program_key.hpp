#pragma once

#include <span>

#include "format/schema/records.hpp"

namespace clc::format {

// A hash of the files, options, specializations and inputs: equal builds have equal keys in any capture.
std::string program_key(const Build& build, std::span<const std::string> input_keys);

// Enough of a key to tell it from the others.
inline std::string program_id(const std::string& key) { return key.substr(0, 12); }

// Whether an id, or its start, is of a program that was loaded as a binary, wholly or in part.
bool is_id_of_binary(std::string_view id);
// Whether `id` is the start of the key, or of a binary's hash.
bool is_id_of(const std::string& key, std::string_view id);

}  // namespace clc::format
