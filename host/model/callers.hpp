#pragma once

#include "format/read/process.hpp"
#include "results/finding.hpp"

// Where in the application a call comes from.
namespace clc::host {

// The function's name, or failing that its module's.
std::string name_of(const format::Frame& frame);
// "solve (main.cpp:12)"
std::string place_of(const format::Frame& frame);

// How many of the innermost lie below the application's own. None if no frame is known to be that.
size_t frames_in_libraries(const format::Process& process, format::Id stack);

// Its line is the application's own, past any library's and any header's. `stack` may be unknown.
results::CallSite call_site(const format::Process& process, std::string call, format::Id stack);

}  // namespace clc::host
