#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

// Times the variants in turns, each run starting from the captured inputs. `rival` is the experiment's.
Measurement measure_launch(const LaunchReplay& replay, const Experiment& experiment,
                           const LaunchReplay* rival);

}  // namespace clc::replay
