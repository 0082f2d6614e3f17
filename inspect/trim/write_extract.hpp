#pragma once

#include "inspect/trim/extract.hpp"
#include "launch/unwritten/tally.hpp"

namespace clc::inspect {

// Adds the process to the capture in `output`.
void write_extract(const Capture& capture, const Process& process, const Extract& extract,
                   const fs::path& output, bool anonymous, unwritten::Tally& blanks);

}  // namespace clc::inspect
