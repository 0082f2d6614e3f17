#pragma once

#include "inspect/model/selection.hpp"

namespace clc::inspect {

// If selected launches lack a snapshot because they are in a chain, says on stderr which command gives them
// one.
void note_how_to_save(const Capture& capture, const Filter& filter);
void note_how_to_save(const Capture& capture, format::LaunchRef launch);

}  // namespace clc::inspect
