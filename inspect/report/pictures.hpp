#pragma once

#include "common/base/json.hpp"
#include "launch/memory_ranges.hpp"

namespace clc::inspect {

// Thumbnails of an image before and after the launch, on one scale unless that would flatten either.
Json pictures_json(const MemoryRange& image);

}  // namespace clc::inspect
