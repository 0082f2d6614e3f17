#pragma once

#include "launch/chain/span.hpp"
#include "launch/rules.hpp"

namespace clc::reproducer {

enum class ReproducerFormat { kC, kPython, kNpy, kOclgrind };

// Writes a folder that holds one launch and needs nothing of ours. Throws Error, with the reason, where the
// format cannot express the launch. A folder in use is never overwritten.
// What the process's marks say nothing wrote is blanked; returns the lines that say so.
std::vector<std::string> write_reproducer(const format::Capture& capture, format::LaunchRef launch,
                                          const Rules& rules, ReproducerFormat format,
                                          const fs::path& folder);

// Likewise, one C program for a sequence.
std::vector<std::string> write_reproducer(const format::Capture& capture, const ChainSpan& span,
                                          const Rules& rules, const fs::path& folder);

}  // namespace clc::reproducer
