#pragma once

#include "replay/worker/chain/chain_replay.hpp"

namespace clc::replay {

// Or only traces it, if the experiment asks for that.
Outcome verify_chain(ChainReplay& replay, const Experiment& experiment);

}  // namespace clc::replay
