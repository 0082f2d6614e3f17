#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

// An edit with one of its parts taken back.
struct PartialEdit {
  std::string part;  // "line 7", or an option
  SourceEdit source;
  std::string options;
};

// One for each added option and each changed line, and for each change within a line that has several. None
// if there is only one part, or if the source is not that of a single OpenCL C program.
std::vector<PartialEdit> partial_edits(const Replayer& replayer, LaunchRef launch);

}  // namespace clc::replay
