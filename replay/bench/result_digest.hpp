#pragma once

#include "replay/bench/baseline.hpp"
#include "replay/plan/survey.hpp"

namespace clc::replay {

// A report has no room for memory, so a later run knows this one's results only by their digests. This is
// that of the captured result, if the replay gave it. With an earlier run for a `baseline`, the result's
// evidence learns how the two compare.
std::optional<ResultDigest> digest_of(Replayer& replayer, Result& result, const Baseline* baseline);

}  // namespace clc::replay
