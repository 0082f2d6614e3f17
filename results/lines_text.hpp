#pragma once

#include "results/report.hpp"

namespace clc::results {

// Those that have code, the costliest first.
std::vector<const LineCost*> by_cost(const KernelCosts& kernel);

// Its costly functions and its advice.
std::string remarks_on(const LineCost& line);

std::string loop_text(const LoopCost& loop);

// Which GPU the advice is for.
std::string width_text(const KernelCosts& kernel);

void print_profiles(const Report& report);

}  // namespace clc::results
