#pragma once

#include "replay/follow/notes.hpp"

namespace clc::replay {

// Traces a wrong number of a lone launch back to where its two sides part. The first side is the judged one.
// Throws Error if a side cannot be followed.
std::optional<Parting> find_parting(Replayer& replayer, LaunchRef launch, const std::array<Side, 2>& sides,
                                    const Spot& wrong);

}  // namespace clc::replay
