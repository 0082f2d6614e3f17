#pragma once

#include "replay/engine/devices.hpp"
#include "replay/experiments/explanation.hpp"
#include "replay/experiments/plan.hpp"
#include "replay/experiments/speed.hpp"

namespace clc::replay {

struct Result {
  Task task;
  const Target* target = nullptr;
  Outcome outcome;
  std::optional<Explanation> explanation;
};

struct Benchmark {
  Task task;
  const Target* target = nullptr;
  Variant variant;
  Measurement measurement;  // of the variant last, after the original if the two are compared
  bool correct = true;
  std::optional<Ratio> to_original;
  std::optional<Ratio> to_baseline;
  std::optional<bool> too_slow;    // if there is a limit, and something to compare with
  std::optional<Series> baseline;  // of a capture's launch
};

// One configuration that tuning tried.
struct Trial {
  Variant variant;
  Outcome outcome;
  MedianEstimate time;  // from the last round of the race that it was in
  bool dropped = false;
};

struct Tuning {
  Task task;
  const Target* target = nullptr;
  std::vector<Trial> trials;
  std::optional<Variant> winner;  // only if it beat the original when measured again
  std::string conclusion;
};

// All that a run of clreplay finds out.
struct Findings {
  std::vector<const Target*> targets;
  const Target* reference = nullptr;
  std::vector<Result> results;
  std::vector<Benchmark> benchmarks;
  std::vector<Tuning> tunings;
  std::vector<std::string> unchecked;  // what --max-slowdown or tuning was asked to judge and could not
};

// The flags that replay with this variant.
std::string flags_of(const Variant& variant, const Settings& settings);

}  // namespace clc::replay
