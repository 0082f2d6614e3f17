#pragma once

#include "replay/worker/execution.hpp"
#include "replay/worker/sanitizer/saved_memory.hpp"

namespace clc::replay {

// Puts the memory back as the launch found it.
using Rewind = std::function<void()>;

// Runs a launch with notes. Failures throw Refusal.
Trail trail_of(Execution& execution, const Reach& reach, const Rewind& rewind, const TakeNotes& job);

// One for each launch that has the job's work-item.
std::vector<Trail> take_notes(Execution& execution, const TakeNotes& job);

}  // namespace clc::replay
