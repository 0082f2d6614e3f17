#pragma once

#include "common/base/json.hpp"
#include "launch/memory_ranges.hpp"

namespace clc::inspect {

// An array's range, and the least and greatest number in each of up to 100 stretches of it. Damage throws.
Json plot_json(const Type& type, const StoredBytes& bytes);

}  // namespace clc::inspect
