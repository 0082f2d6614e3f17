#pragma once

#include <set>

#include "format/read/capture.hpp"
#include "launch/change/source_edit.hpp"

namespace clc {

// The macros that `added` defines and no part of the program reads, once any `edit` has been made. Throws
// Error if the front end fails.
std::set<std::string> unread_macros(const format::Capture& capture, const format::Program& program,
                                    const SourceEdit* edit, const std::string& added);

}  // namespace clc
