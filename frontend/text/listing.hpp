#pragma once

#include <map>
#include <string>

// The text of a linked program, as clinspect prints it and clreplay takes it back: each part under a heading.
namespace clc::frontend {

std::string part_heading(std::string_view program_id);

// The parts by their programs' ids; none for a text that does not begin with a heading.
std::map<std::string, std::string> parts_of_listing(std::string_view text);

}  // namespace clc::frontend
