#pragma once

#include "replay/experiments/findings.hpp"
#include "replay/experiments/replayer.hpp"

namespace clc::replay {

// Gives each failing result of the replayer's device an explanation.
void explain_failures(Replayer& replayer, std::span<Result> results);

}  // namespace clc::replay
