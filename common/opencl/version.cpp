#include "common/opencl/version.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

namespace clc {

int opencl_version(std::string_view text) {
  const std::string digits(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
  int major = 0;
  int minor = 0;
  return std::sscanf(digits.c_str(), "%2d.%1d", &major, &minor) == 2 ? 100 * major + 10 * minor : 100;
}

}  // namespace clc
