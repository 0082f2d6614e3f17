#pragma once

#include "format/read/capture.hpp"
#include "icd_layer/options/options.hpp"

namespace clc::launcher {

// Why the options' trigger chose no launch; empty if it chose one, or if there is none.
std::string unfired_trigger(const Options& options, const format::Capture& capture);

}  // namespace clc::launcher
