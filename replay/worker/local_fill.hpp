#pragma once

#include "replay/worker/programs.hpp"

namespace clc::replay {

// The program as one text, in which the kernel first sets all its local memory to the variant's byte. It
// works on Oclgrind alone, whose local memory starts as zeros and whose work-items take turns. Throws Error.
SourceTree with_local_fill(const SourceTree& tree, const BuildOrder& order, const std::string& options);

}  // namespace clc::replay
