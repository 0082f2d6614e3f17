#pragma once

#include "replay/plan/survey.hpp"
#include "replay/sanitize/faults.hpp"

// A change is answerable for the faults that it adds, and not for the captured result of one that it removes.
namespace clc::replay {

struct FaultChange {
  SanitizerRow row;  // of the changed launch
  std::vector<Finding> added;
  std::vector<Finding> kept;  // which the original has too
};

FaultChange faults_added_by(Replayer& replayer, LaunchRef launch, const Variant& variant,
                            FaultSearch search = {});

// Adds to a changed workload's verdict. Of a chain, it looks at samples of the changed launches.
void weigh_changed_faults(Replayer& replayer, Result& result);

}  // namespace clc::replay
