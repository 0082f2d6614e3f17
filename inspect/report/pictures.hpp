#pragma once

#include "common/base/json.hpp"
#include "launch/memory_ranges.hpp"

namespace clc::inspect {

// Thumbnails of an image before and after the launch, on one scale that fits both.
Json pictures_json(const MemoryRange& image);

// An array's range, and the least and greatest number in each of up to 100 stretches of it. Damage throws.
Json plot_json(const Type& type, const StoredBytes& bytes);

}  // namespace clc::inspect
