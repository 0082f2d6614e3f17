#pragma once

#include <string>
#include <string_view>

// Any bytes as XML 1.0 in UTF-8. Those that it cannot hold are spelled like \x1b.
namespace clc::results {

std::string xml_text(std::string_view text);
// In its quotes, and on one line.
std::string xml_attribute(std::string_view text);

}  // namespace clc::results
