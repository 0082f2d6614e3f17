#pragma once

#include "format/read/capture.hpp"
#include "launch/change/source_edit.hpp"

namespace clc::replay {

// The programs whose text the edit was made from: several only if they share one text. Where two candidates
// differ, it must have most lines of the one and few of the other; else the answer is none.
std::vector<const format::Program*> origins_of(const SourceEdit& edit, const format::Capture& capture,
                                               std::span<const format::Program* const> candidates);

}  // namespace clc::replay
