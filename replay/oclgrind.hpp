#pragma once

#include <optional>

#include "replay/worker/messages.hpp"

namespace clc::replay {

// What Oclgrind's output says is wrong with a launch, if anything.
std::optional<Outcome> oclgrind_diagnosis(std::string_view output);

}  // namespace clc::replay
