#pragma once

#include "replay/plan/replayer.hpp"

// A change can give the captured result and still be wrong.
namespace clc::replay {

// `verify` gives the plain evidence on the variant. This adds what that cannot show: accesses out of bounds,
// work that is left undone, and reliance on what an output held before. Of a chain, it looks at samples of
// the changed launches.
Evidence with_safeguards(Replayer& replayer, const Workload& workload, const Variant& variant,
                         const std::function<Evidence()>& verify);

}  // namespace clc::replay
