#pragma once

#include <functional>

#include "replay/engine/experiment.hpp"

namespace clc::replay {

// Linux's counts for one call of `run`, over all threads of this process and in user mode only.
// `prepare` comes before each call, uncounted. They say something only if the device `is_this_processor`.
std::vector<Counter> processor_counters(bool is_this_processor, const std::function<void()>& prepare,
                                        const std::function<void()>& run);

}  // namespace clc::replay
