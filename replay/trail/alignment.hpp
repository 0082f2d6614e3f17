#pragma once

#include <array>

#include "replay/trail/history.hpp"

namespace clc::replay {

// What corresponds to what, in two histories of one work-item. Each list is of one side, and holds indices
// into the other, or kNoIndex.
struct Alignment {
  Alignment(const History& first, const History& second);

  std::array<std::vector<Index>, 2> notes;
  // Those of corresponding notes, in the same calls and rounds.
  std::array<std::vector<Index>, 2> events;
};

}  // namespace clc::replay
