#pragma once

#include "replay/experiments/baseline.hpp"
#include "replay/experiments/replayer.hpp"

namespace clc::replay {

struct Assignment {
  const Target* target = nullptr;
  std::vector<Task> tasks;
};

// A whole plan, on the devices that it is assigned to.
struct Survey {
  // Verifies each launch, and then tunes or times its kernel.
  Findings run(Engine& engine, Listener& listener) const;

  const format::Capture& capture;
  const Plan& plan;
  const Settings& settings;
  std::vector<Assignment> assignments;
  std::optional<Baseline> baseline;
  const Target* reference = nullptr;
  bool repeats_launches = false;  // on several devices, whose dumps must then stay apart
  bool keeps_workers = false;     // with their programs and memory, for the next survey
};

}  // namespace clc::replay
