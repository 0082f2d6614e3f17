#pragma once

#include "replay/experiments/replayer.hpp"

// A change of a launch's sizes or arguments can give the captured result and still be wrong.
namespace clc::replay {

// `verify` gives the plain verdict on the variant. This adds what that cannot show: accesses out of bounds,
// and work that is left undone. A result that differs for other values of its arguments is unverified.
Outcome with_safeguards(Replayer& replayer, LaunchRef launch, const Variant& variant,
                        const std::function<Outcome()>& verify);

}  // namespace clc::replay
