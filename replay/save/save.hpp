#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Writes each device's launches, as they are replayed there, as a capture with snapshots.
Conductor prepare(const SaveTo& study, const Plan& plan);

}  // namespace clc::replay
