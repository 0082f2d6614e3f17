#pragma once

#include "replay/experiments/findings.hpp"
#include "replay/experiments/reduce/shrinker.hpp"

namespace clc::replay {

// A failing launch, made into a small reproducer.
struct Reduction {
  std::string folder;
  size_t process = 0;
  uint64_t launch = 0;
  std::string kernel;
  std::string device;
  std::string reference;
  SpecimenSize before;
  SpecimenSize after;
  std::string failure;  // of the reproducer's launch
  double seconds = 0;
  uint64_t attempts = 0;
  bool is_interrupted = false;
  std::optional<Explanation> explanation;  // of that failure, if there was time
  std::vector<std::string> remarks;
};

struct ReductionOrder {
  const format::Capture& capture;
  const Settings& settings;
  const Result& failing;
  const Target* reference = nullptr;  // null for any device that gets it right
  const std::atomic<bool>& interrupted;
};

// Writes the settings' reduce_folder. Throws Error where there is nothing sound to start from.
Reduction reduce_launch(Engine& engine, const ReductionOrder& order, Listener& listener);

}  // namespace clc::replay
