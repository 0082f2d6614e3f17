#pragma once

#include <cstddef>
#include <functional>

namespace clc {

// Calls `work` for 0 to count - 1, on as many cores as that is worth, and rethrows its first exception.
// No thread outlives the call or takes a signal, so it is safe inside another program, and across fork.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

}  // namespace clc
