#pragma once

#include "icd_layer/core/recorder.hpp"

namespace clc::layer {

// The id of this thread's call stack, which is recorded when first seen.
Id current_stack();

// 0 unless the user asked for call stacks.
inline Id stack_if_wanted() { return options().callstacks ? current_stack() : 0; }

}  // namespace clc::layer
