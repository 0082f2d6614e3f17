#pragma once

#include <functional>

#include "probe/probe.hpp"
#include "probe/rewriter/program.hpp"

namespace clc::probe {

// Calls `use` while clang holds all units. No file is read. Throws Error if what the kernel needs has an
// error.
void with_program(const std::vector<UnitSource>& sources, const std::string& kernel,
                  const std::function<void(Program&)>& use);

}  // namespace clc::probe
