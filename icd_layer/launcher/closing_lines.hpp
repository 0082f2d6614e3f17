#pragma once

#include "common/base/job.hpp"
#include "icd_layer/launcher/child.hpp"
#include "icd_layer/options/options.hpp"

namespace clc::launcher {

struct Run {
  const Options& options;
  const std::vector<std::string>& command;
  JobPlace place;
  fs::path loader;
  Ending ending;
};

// On stderr: what was captured, what was left out, and what to type next.
void print_closing_lines(const Run& run);

}  // namespace clc::launcher
