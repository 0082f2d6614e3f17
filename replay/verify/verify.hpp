#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Gives each result its evidence.
void verify_all(Survey& survey);

// For one of many candidates: what it prints is dropped, and it has `timeout` at most.
Evidence try_out(Replayer& replayer, LaunchRef launch, const Variant& variant, double timeout);

}  // namespace clc::replay
