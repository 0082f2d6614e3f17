#pragma once

#include "python/values.hpp"
#include "replay/api/options.hpp"

// The options of clreplay, as keywords.
namespace clc::python {

// Each option's name with underscores, and the names that Launch.replay has for some.
std::vector<std::string> request_keywords();

// A line for each, for a docstring.
std::string keyword_help();

// From those of the keywords that are options, but for `own`.
replay::Request request_in(const Keywords& given, std::string_view own = "");

}  // namespace clc::python
