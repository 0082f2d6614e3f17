#pragma once

#include "launch/reproducer/script.hpp"

namespace clc::reproducer {

// As write_script, for a whole chain. Only the C helpers have all that it calls.
std::string write_sequence(const format::Capture& capture, const Chain& chain, const Rules& rules,
                           const MeasuredRounding& rounding, const Language& language, OutputFolder& folder);

}  // namespace clc::reproducer
