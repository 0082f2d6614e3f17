#pragma once

#include "frontend/frontend.hpp"

namespace clc::frontend {

// Where clang is to find its header of OpenCL C's types and macros. No such folder exists.
constexpr const char* kBaseHeaderPath = "/.clcapture/opencl-c-base.h";

// Clang's arguments for reading a source as its device would. Of the application's options, only macros and
// the language version get through.
std::vector<std::string> clang_arguments(const std::string& options, const Macros& macros);

}  // namespace clc::frontend
