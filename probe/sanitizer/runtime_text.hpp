#pragma once

#include <string_view>

namespace clc::probe {

// The files of runtime/, which stand ahead of each probed source.
std::string_view runtime_text();

}  // namespace clc::probe
