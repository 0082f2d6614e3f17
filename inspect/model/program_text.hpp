#pragma once

#include "inspect/model/selection.hpp"

namespace clc::inspect {

// The builds whose text makes up a program: its portable form, or all that was linked into that.
std::vector<const format::Program*> units_of(const format::Program& program);

// A unit's source and headers, or its SPIR-V disassembled. Empty for a binary or a built-in kernel.
SourceTree text_of_unit(const Capture& capture, const format::Program& unit);

struct Listing {
  std::string text;
  size_t headers_left_out = 0;
};

// A program as one text, which replay takes back as an edit. Empty if it has none.
Listing listing_of(const Capture& capture, const format::Program& program, bool with_headers);

std::string build_log(const Capture& capture, const format::Program& program);

// Why there is no text, and how to get it.
std::string why_no_text(const format::Program& program);

}  // namespace clc::inspect
