#pragma once

#include "replay/plan/plan.hpp"
#include "replay/plan/replayer.hpp"

namespace clc::replay {

struct Result {
  Task task;
  Evidence evidence;
  std::optional<Explanation> explanation;
  std::optional<bool> compared_with_baseline;
  std::optional<SanitizerRow> sanitizer;
  std::vector<Finding> findings;
  std::optional<Author> author;
  std::optional<Followed> followed;
};

struct Benchmark {
  Task task;
  Variant variant;
  Measurement measurement;  // of the variant last, after the original if the two are compared
  bool correct = true;
  std::optional<Ratio> to_original;
  std::optional<Ratio> to_baseline;
  std::optional<bool> too_slow;    // if there is a limit, and the times decide it
  std::optional<Series> baseline;  // of a capture
  // Where load could explain a slowdown past the limit, or hide one: the largest ratio that is left open.
  std::optional<double> doubt;
  std::optional<ResultDigest> digest;
  std::optional<uint64_t> bytes;  // of global memory
};

struct Profile {
  Task task;
  Variant variant;
  KernelCosts costs;
};

// One configuration that tuning tried.
struct Trial {
  Variant variant;
  Evidence evidence;
  MedianEstimate time;  // from the last round of the race that it was in
  bool dropped = false;
};

struct Tuning {
  Task task;
  std::vector<Trial> trials;
  std::optional<Variant> winner;  // only if it beat the original when measured again
  std::string conclusion;
  std::optional<std::pair<Result, Benchmark>> whole_chain;  // with the best configuration
  double combinations = 0;
  uint64_t excluded = 0;
  bool is_exhaustive = true;
};

// One device's share of a plan, and all that is found out about it.
struct Survey {
  const Plan& plan;
  Replayer replayer;
  std::vector<Result> results;
  Report& report;  // for what needs no row
  bool has_neighbours = false;
  std::vector<Benchmark> benchmarks;
  std::vector<Tuning> tunings;
  std::vector<Profile> profiles;
};

// A study that is ready. Each has a function prepare(study, plan) that makes this, and that throws Error for
// whatever can be known to be wrong before anything runs.
struct Conductor {
  std::function<void(Survey&)> on_device;  // while its worker still has the programs
  std::function<void(std::deque<Survey>&)> at_end;
};

}  // namespace clc::replay
