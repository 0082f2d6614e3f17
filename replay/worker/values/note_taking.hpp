#pragma once

#include "replay/worker/execution.hpp"
#include "replay/worker/sanitizer/saved_memory.hpp"

namespace clc::replay {

// Runs a launch with notes, from `start`. Failures throw Refusal.
Trail trail_of(Execution& execution, const Reach& reach, const SavedMemory& start, const TakeNotes& job);

// One for each launch that has the job's work-item.
std::vector<Trail> take_notes(Execution& execution, const TakeNotes& job);

}  // namespace clc::replay
