#pragma once

#include "replay/trail/history.hpp"

// Events, in the words of the source.
namespace clc::replay {

results::SourceLine place_of(const Trail& trail, const probe::Note& note);

// "1.5", "(1, 2)", "&in[4]", "true". Empty for an event that has none.
std::string value_text(const History& history, Index event);

// "sum", "tile[3][4].x", or an operation with its operands: "pow(-0.09, 0.45)".
std::string subject_text(const History& history, Index event);

}  // namespace clc::replay
