#pragma once

#include "host/timeline/clocks.hpp"
#include "launch/rerun.hpp"

namespace clc::inspect {

// A sequence of kernels that makes up most of a run.
struct Step {
  const Process* process = nullptr;
  std::string kernel;     // that it starts with
  uint64_t launches = 0;  // in one
  uint64_t repeats = 0;
  std::optional<uint64_t> median_ns;  // from one start to the next, less capture's own time
  // One from the middle of the run.
  uint64_t first_launch = 0;
  Words flags;  // of clcapture run
};

// Empty where the capture does not tell how: it lacks its application, or launches were trimmed from it.
std::string capture_command(const Capture& capture, const Step& step);

std::optional<Step> find_step(const Process& process, const Clocks& clocks);

}  // namespace clc::inspect
