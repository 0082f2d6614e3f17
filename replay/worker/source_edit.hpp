#pragma once

#include "frontend/frontend.hpp"
#include "replay/engine/experiment.hpp"

namespace clc::replay {

// The edited OpenCL C with its headers, each from beside the file, or else from the captured `original`.
SourceTree tree_of_edit(const SourceEdit& edit, const SourceTree& original, const std::string& options,
                        const frontend::Macros& macros);

// Why the captured arguments do not fit `edited`, naming the parameter; empty if they do.
std::string signature_change(const Signature& captured, const Signature& edited);

}  // namespace clc::replay
