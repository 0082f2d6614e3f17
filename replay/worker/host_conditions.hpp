#pragma once

#include <vector>

#include "replay/engine/activity.hpp"
#include "results/timing.hpp"

namespace clc::replay {

// Watches the host from its construction on, for what makes times of two moments unlike.
class HostWatch {
 public:
  // Between the timed runs. A core's speed follows its clock, and what shares it.
  void time_yardstick();
  results::Conditions conditions() const;

 private:
  static double seconds_of_others();

  double start_ = seconds_now();
  double others_at_start_ = seconds_of_others();
  std::vector<double> yardstick_ns_;
};

}  // namespace clc::replay
