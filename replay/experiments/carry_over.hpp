#pragma once

#include "replay/experiments/findings.hpp"

namespace clc::replay {

// How to run the application with a change that was verified and is faster.
struct CarryOver {
  std::string command;  // empty if it cannot be done
  std::vector<std::string> remarks;
};

// One for each device on which there is such a change.
std::vector<CarryOver> carry_overs(const format::Capture& capture, const Settings& settings,
                                   const Findings& findings);

}  // namespace clc::replay
