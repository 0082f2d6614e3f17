#pragma once

#include "replay/save/isolation.hpp"

namespace clc::replay {

// For a variant that passes: how it fails with other bytes in the memory that the original only overwrites.
// That shows a store that it drops, or turns into an update, where the captured memory hides the difference.
// `run_ns` is what the variant took.
std::optional<Evidence> use_of_old_contents(Replayer& replayer, const Workload& workload, Samples& samples,
                                            const Variant& variant, double run_ns);

}  // namespace clc::replay
