#pragma once

#include "replay/worker/sanitizer/probed_programs.hpp"
#include "replay/worker/sanitizer/shadow.hpp"

namespace clc::replay {

// Puts the records of a probed launch into words. Adds to `findings` and `copies`.
void read_findings(const clc_log& log, const ProbedProgram& program, const Shadow& shadow,
                   const ReadyLaunch& launch, const WorkSize& local, Sanitizing& into);

}  // namespace clc::replay
