#pragma once

#include "format/read/capture.hpp"
#include "icd_layer/launcher/closing_lines.hpp"

namespace clc::launcher {

// For each process that died with launches in flight: which, and the command that leads on from there.
std::vector<std::string> lines_on_unfinished_launches(const Run& run, const format::Capture& capture);

}  // namespace clc::launcher
