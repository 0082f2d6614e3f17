#pragma once

#include <set>
#include <string>

#include "common/opencl/quirks.hpp"

namespace clc {

// Less each -D and -U of these names. `driver` is the one that `options` were written for.
std::string without_macros(std::string_view options, const std::set<std::string>& names,
                           const Quirks& driver = {});

// `options`, less their include paths and the macros that `added` defines, and then `added`. This lets any
// option through: what a capture holds reaches a compiler by passed_options.
std::string with_added_options(std::string_view options, std::string_view added, const Quirks& driver = {});

// Whether `text` holds `name` as a whole identifier.
bool mentions(std::string_view text, std::string_view name);

}  // namespace clc
