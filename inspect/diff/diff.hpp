#pragma once

#include "common/base/statistics.hpp"
#include "inspect/diff/builds.hpp"
#include "inspect/diff/launch_pair.hpp"

namespace clc::inspect {

// The first pair of launches whose arguments, memory or fate differ.
struct Divergence {
  format::LaunchRef a;
  format::LaunchRef b;
  std::vector<Difference> differences;  // the earliest cause first
  std::vector<std::string> remarks;     // what else may be to blame
};

// The launches of one kernel and build that were paired.
struct KernelDiff {
  std::string name;
  std::string program;  // A's
  uint64_t pairs = 0;
  uint64_t memory_compared = 0;
  uint64_t inputs_differ = 0;   // arguments included
  uint64_t outputs_differ = 0;  // from equal inputs
  MedianEstimate a_time;
  MedianEstimate b_time;

  // "slower", "faster", "within noise", "too few launches" or "not timed".
  const char* time_verdict() const;
};

// A work size or an argument that differs, with its first occurrence.
struct SettingChange {
  std::string kernel;
  std::string what;
  std::string a;
  std::string b;
  size_t process = 0;
  uint64_t first_launch = 0;  // in A
  uint64_t launches = 0;
};

// Neighbouring launches that have no counterpart.
struct UnpairedRun {
  size_t process = 0;
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t launches = 0;
  std::string kernel;  // the first one's
};

// The span of a process's pairs that had no snapshots to compare, up to its first divergence.
struct BlindSpot {
  size_t process = 0;
  uint64_t launches = 0;
  std::pair<uint64_t, uint64_t> a;
  std::pair<uint64_t, uint64_t> b;
};

struct Diff {
  const Capture* a = nullptr;
  const Capture* b = nullptr;
  std::pair<uint64_t, uint64_t> launches;
  std::pair<uint64_t, uint64_t> processes;
  std::pair<std::set<std::string>, std::set<std::string>> devices;
  uint64_t pairs = 0;
  uint64_t memory_compared = 0;
  uint64_t only_close = 0;
  uint64_t uninitialized = 0;
  std::optional<Divergence> divergence;
  std::vector<std::string> kernels_removed;
  std::vector<std::string> kernels_added;
  std::vector<UnpairedRun> only_in_a;
  std::vector<UnpairedRun> only_in_b;
  std::vector<BuildChange> builds;
  std::vector<SettingChange> settings;
  std::vector<KernelDiff> kernels;
  std::vector<BlindSpot> blind_spots;

  bool same() const;
};

// Pairs processes by number, and aligns their launches.
Diff diff_captures(const Capture& a, const Capture& b, const Filter& filter, const Tolerance& tolerance);
Diff diff_launches(const Capture& a, format::LaunchRef a_launch, const Capture& b, format::LaunchRef b_launch,
                   const Tolerance& tolerance);

// What the text and the report say.
std::string verdict_text(const Diff& diff);
std::string cause_text(const Divergence& divergence);
std::string difference_text(const Difference& difference);
std::string blind_spot_text(const Diff& diff, const BlindSpot& spot);

// At most `top` rows of each list.
Json diff_json(const Diff& diff, size_t top = SIZE_MAX);
void print_diff(const Diff& diff, size_t top);

}  // namespace clc::inspect
