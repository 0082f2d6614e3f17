#pragma once

#include "frontend/frontend.hpp"

// The work behind frontend.hpp's functions for SPIR-V. It runs in clcapture-spirv, because SPIRV-Tools may
// bring a shared C++ runtime, which no application and no driver must meet.
namespace clc::frontend::spirv {

ProgramTypes types_of(std::string_view module);
std::string disassemble(std::string_view module);
std::string assemble(std::string_view text);

}  // namespace clc::frontend::spirv
