#pragma once

#include "inspect/nonfinite/search.hpp"

namespace clc::inspect {

// What the terminal and the report say of a launch that writes a NaN or an infinity.
struct WriterText {
  std::string title;
  std::string writes;
  std::string inputs;
  std::string doubt;  // that it is the first; may be empty
  std::string command;
  std::string line_command;  // that finds the operation
};

WriterText writer_text(const Capture& capture, std::string_view what, const NonfiniteWriter& writer,
                       const Rules& rules);

}  // namespace clc::inspect
