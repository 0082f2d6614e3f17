#pragma once

#include "common/base/json.hpp"
#include "results/values.hpp"

namespace clc::results {

// A number, a list of them for a vector, or null. JSON has no NaN and no infinity, so those stay text.
Json value_of(const Step& step);

}  // namespace clc::results
