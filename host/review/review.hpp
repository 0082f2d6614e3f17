#pragma once

#include "host/faults/failed_calls.hpp"
#include "host/faults/faults.hpp"
#include "launch/rules.hpp"

// What is wrong or wasteful in an application's calls, as far as its capture tells.
namespace clc::host {

struct Review {
  std::vector<Finding> findings;  // faults, and then advice
  std::vector<FailedCalls> failed_calls;
  uint64_t commands = 0;  // whose order was checked
  std::vector<std::string> unchecked;
  std::vector<std::string> notes;
};

struct Terms {
  std::optional<uint64_t> process;
  Rules rules;
  FootprintFinder find_footprints;  // without it, a conflict of a launch is only advice
  bool only_failed_calls = false;   // which an outline of the capture has too
};

Review review(const format::Capture& capture, const Terms& terms = {});

}  // namespace clc::host
