#pragma once

#include <cstdio>

#include "inspect/model/selection.hpp"

// Formats that describe a whole run, for other tools to read.
namespace clc::inspect {

// Chrome's trace event JSON.
void write_trace(const Capture& capture, const Filter& filter, std::FILE* stream);

// One row a launch, as in RFC 4180.
void write_csv(const Capture& capture, const Filter& filter, std::FILE* stream);

// Folded stacks, weighted by device nanoseconds.
void write_folded(const Capture& capture, const Filter& filter, std::FILE* stream);

// Quoted where needed, and with an apostrophe ahead of what a spreadsheet would take for a formula.
std::string csv_text(std::string_view text);

}  // namespace clc::inspect
