#pragma once

#include "format/schema/records.hpp"

namespace clc::layer {

// The id of the calling thread's stack, less the layer's and the loader's frames. A stack is symbolized
// and recorded when it is first seen, so the capture needs no binary of the application later.
[[gnu::noinline]] format::Id current_stack();

}  // namespace clc::layer
