#pragma once

#include "format/read/capture.hpp"

namespace clc {

// A line for each --replace, --options, --local or --global that a launch went without, or that met no launch
// in any process. With one, the capture is not of the run that was asked for, and no tool may exit 0.
std::vector<std::string> unapplied_changes(const format::Capture& capture);

}  // namespace clc
