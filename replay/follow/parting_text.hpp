#pragma once

#include "replay/follow/notes.hpp"
#include "replay/trail/divergence.hpp"

namespace clc::replay {

// Puts a root into words. It is certain only if nothing that the trails hide can lie before it.
Parting parting_at(const Divergence& divergence, const Divergence::Root& root,
                   const std::array<Side, 2>& sides);

}  // namespace clc::replay
