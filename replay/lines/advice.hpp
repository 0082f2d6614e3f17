#pragma once

#include "replay/engine/tally.hpp"

namespace clc::replay {

// What would cost a GPU time at one of the tally's samples. It lacks its place.
std::optional<results::Finding> advice_at(const Tally& tally, size_t sample);

}  // namespace clc::replay
