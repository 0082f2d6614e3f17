#pragma once

#include "inspect/report/launch_list.hpp"

namespace clc::inspect {

// Tracks, launches and memory levels. Whatever has no room of its own is merged with its neighbours.
Json timeline_json(const Capture& capture, CaptureTypes& types, size_t most_bytes,
                   const LaunchList::Wanted& wanted);

}  // namespace clc::inspect
