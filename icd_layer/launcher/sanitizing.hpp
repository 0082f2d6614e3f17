#pragma once

#include "icd_layer/options/options.hpp"
#include "results/junit_file.hpp"

namespace clc::launcher {

// From texts, since it must also tell of options that cannot be parsed.
results::JunitFile junit_file_of(const OptionTexts& texts);

// Has clreplay check the capture's kernels, and prints the findings on stderr. Returns 1 for a fault, 3 if
// something that was chosen was not checked, and else 0.
// The lines of `left_to_caller` are not printed.
int sanitize_capture(const Options& options, const std::vector<std::string>& left_to_caller);

}  // namespace clc::launcher
