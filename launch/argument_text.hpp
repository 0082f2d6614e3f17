#pragma once

#include "common/base/text.hpp"

namespace clc {

// "argument 'out'". Memory that is no argument has a name of several words, which stays as it is.
inline std::string argument_text(const std::string& name) {
  return name.find(' ') == std::string::npos ? "argument '" + name + "'" : name;
}

// "argument 'out' of kernel merge"
inline std::string argument_text(const std::string& name, const std::string& kernel) {
  return argument_text(name) + " of kernel " + display_name(kernel);
}

}  // namespace clc
