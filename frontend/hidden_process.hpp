#pragma once

#include <chrono>

#include "common/base/file.hpp"

namespace clc::frontend {

// Runs a program with `input` on its descriptor 0, a socket, and returns what it writes back there. It gets
// no environment and no other descriptor of ours. The calling process sees no child, no signal and no
// output. Throws Error if the program cannot start, fails, or outlives `limit`.
std::string run_hidden(const fs::path& program, std::string_view input, std::chrono::milliseconds limit);

}  // namespace clc::frontend
