#pragma once

#include <cstdio>
#include <functional>

#include "inspect/model/selection.hpp"

namespace clc::inspect {

// Lets `write` fill the file, or stdout if the path is "-". If it throws, an earlier file stays as it was.
void write_output(const fs::path& path, const std::function<void(std::FILE*)>& write);

}  // namespace clc::inspect
