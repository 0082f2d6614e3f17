#pragma once

#include <optional>

#include "common/base/source_tree.hpp"
#include "replay/engine/experiment.hpp"

namespace clc::replay {

// The driver library that goes with the oclgrind on the PATH, or else Debian's; empty if there is neither.
fs::path find_oclgrind();

// None without `checks`, so that the user's own apply.
std::map<std::string, std::string> oclgrind_variables(const std::optional<Checks>& checks);

// In a worker: what each source needs at its end, for the checks that those variables ask for.
std::string oclgrind_epilogue();

// What Oclgrind's output says is wrong with a launch, if anything. Of `files`, only the names and texts
// count.
std::optional<Evidence> oclgrind_diagnosis(std::string_view output, const SourceTree& files);

}  // namespace clc::replay
