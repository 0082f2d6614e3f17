#pragma once

#include "icd_layer/objects/launch.hpp"

namespace clc::layer {

struct KernelTally;

// What repeats from launch to launch, as one thread knows it.
struct Site {
  Id id;
  Id stack;
  KernelTally* tally;  // the same for one kernel of equal builds
  uint64_t work_size;
  format::Choice standing_choice;  // kChosen while a launch from here may yet be
  bool begins_step;
  bool is_past_auto_limit;
};

// Records the site when it is first seen. Usually takes no lock. The site is valid until this thread's next
// call.
Site& site_of(const Launch& launch);

}  // namespace clc::layer
