#pragma once

#include "replay/experiments/replayer.hpp"

// A change of a launch's sizes or arguments can give the captured result and still be wrong.
namespace clc::replay {

// `verify` gives the plain verdict on the variant. This adds what that cannot show: accesses out of bounds,
// and work that is left undone. A result that differs for other values of its arguments is unverified.
Outcome with_safeguards(Replayer& replayer, LaunchRef launch, const Variant& variant,
                        const std::function<Outcome()>& verify);

// What Oclgrind says if the variant reaches out of bounds, and the original does not.
std::optional<Outcome> new_bad_access(Replayer& replayer, LaunchRef launch, const Variant& variant);

}  // namespace clc::replay
