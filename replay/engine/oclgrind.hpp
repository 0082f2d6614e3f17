#pragma once

#include <optional>

#include "common/base/source_tree.hpp"
#include "replay/engine/experiment.hpp"

namespace clc::replay {

// What Oclgrind's output says is wrong with a launch, if anything. Of `files`, only the names and texts
// count.
std::optional<Outcome> oclgrind_diagnosis(std::string_view output, const SourceTree& files);

}  // namespace clc::replay
