#pragma once

#include "replay/trail/history.hpp"
#include "results/values.hpp"

namespace clc::replay {

// Adds what the source's author would want to see of it, with long loops folded.
void add_steps(const History& history, results::Followed& into);

}  // namespace clc::replay
