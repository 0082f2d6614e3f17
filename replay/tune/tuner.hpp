#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// One kernel.
struct TuningSubject {
  Replayer& replayer;                 // of its launches
  std::vector<Result> verified;       // the selected ones that pass as they are
  std::vector<LaunchRef> unselected;  // its other snapshots
  std::vector<Task> chains;           // of the survey, if those launches were taken from the first of these
};

void tune_kernel(Survey& survey, const TuningSubject& subject, double seconds);

// The same for configurations that fail alike.
std::string cause_of_rejection(const Evidence& evidence);

}  // namespace clc::replay
