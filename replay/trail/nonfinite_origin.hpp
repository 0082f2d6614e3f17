#pragma once

#include "replay/trail/history.hpp"

namespace clc::replay {

// Where the NaNs and infinities of some values came from.
struct NonfiniteOrigins {
  std::vector<Index> operations;     // that made them of finite numbers, in their order
  std::vector<Index> foreign_loads;  // that brought them from shared memory
};

NonfiniteOrigins nonfinite_origins(const History& history, std::span<const Index> values);

bool holds_nonfinite(const History& history, Index event);

}  // namespace clc::replay
