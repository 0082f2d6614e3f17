#pragma once

#include "inspect/model/selection.hpp"

namespace clc::inspect {

// The builds whose text makes up a program: its portable form, or all that was linked into that.
std::vector<const format::Program*> units_of(const format::Program& program);

// A unit's source and headers, or its SPIR-V disassembled. Empty for a binary or a built-in kernel.
SourceTree text_of_unit(const Capture& capture, const format::Program& unit);

// Why there is no text, and how to get it.
std::string why_no_text(const format::Program& program);

}  // namespace clc::inspect
