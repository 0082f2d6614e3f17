#pragma once

#include <algorithm>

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
  bool is_amplified = false;            // the outputs differ no more than rounding in the inputs can explain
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
  bool is_unchanged = false;      // the same build, on the same device
  const char* time_verdict = "";  // "slower", "faster", "within noise", "too few launches" or "not timed"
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
  bool is_chained = false;  // in a run's chain, and the other run does not end in the same bytes

  std::string command;  // that decides such a one
};

// A kernel that adds an error of its own, at the launch where that is largest.
struct Culprit {
  format::LaunchRef a;
  format::LaunchRef b;
  double error = 0;  // relative L2, as is that of its inputs
  double inherited = 0;
  std::string argument;
  std::string command;  // that tells amplified rounding from a fault, if its inputs differed at all
};

// A kernel's pairs whose results may differ by rounding or by order alone, with the first of them.
struct Undecided {
  format::LaunchRef a;
  format::LaunchRef b;
  uint64_t pairs = 0;
  std::vector<Difference> differences;
  std::string command;  // that decides; empty where it takes a rule

  bool is_scheduled() const {
    return differences.front().comparison->verdict == Comparison::Verdict::kMismatch;
  }
};

struct Diff {
  enum class Outcome : uint8_t { kSame, kDifferent, kTrouble, kUndecided };  // as the exit status

  const Capture* a = nullptr;
  const Capture* b = nullptr;
  std::pair<uint64_t, uint64_t> launches;
  std::pair<uint64_t, uint64_t> processes;
  std::pair<std::set<std::string>, std::set<std::string>> devices;
  uint64_t pairs = 0;
  uint64_t memory_compared = 0;
  uint64_t only_close = 0;
  uint64_t uninitialized = 0;
  uint64_t unused_inputs = 0;
  uint64_t poison_would_tell = 0;
  uint64_t may_lack_stores = 0;   // of those, where the build, the device or an input is another
  uint64_t ignored = 0;           // arguments, over all pairs
  std::optional<double> drift;    // of B's times over A's, where unchanged kernels share one
  std::vector<Culprit> culprits;  // the worst first
  std::vector<Undecided> undecided;
  std::optional<Divergence> divergence;
  std::vector<std::string> kernels_removed;
  std::vector<std::string> kernels_added;
  std::vector<UnpairedRun> only_in_a;
  std::vector<UnpairedRun> only_in_b;
  std::vector<BuildChange> builds;
  std::vector<SettingChange> settings;
  std::vector<KernelDiff> kernels;
  std::vector<BlindSpot> blind_spots;
  std::map<std::string, uint64_t> unseen;  // pairs whose snapshots lack results, by the reason
  std::vector<std::string> trouble;        // why the captures do not stand for the runs that were meant

  bool differs() const;
  Outcome outcome() const;
  // Whether all memory was compared, and every comparison decided.
  bool is_conclusive() const { return is_decided() && memory_compared == pairs && poison_would_tell == 0; }
  // The same, but for launches that capture was not asked to snapshot, what rules ignore, and undefined bytes
  // that can hide nothing.
  bool is_decided() const {
    return memory_compared > 0 && std::ranges::none_of(blind_spots, &BlindSpot::is_chained) &&
           unseen.empty() && undecided.empty() && may_lack_stores == 0;
  }
  std::vector<Rule> settling_rules() const;
};

// Pairs processes by number, and aligns their launches.
Diff diff_captures(const Capture& a, const Capture& b, const Filter& filter, const Rules& rules);
// The same, but it throws Error if the filter leaves no launch.
Diff diff_selected(const Capture& a, const Capture& b, const Filter& filter, const Rules& rules);
// Fills `trouble`. Launches that were named need no more of their runs.
void find_trouble(Diff& diff, bool needs_whole_runs);
// Throws Error if there is trouble.
void require_no_trouble(const Diff& diff);
Diff diff_launches(const Capture& a, format::LaunchRef a_launch, const Capture& b, format::LaunchRef b_launch,
                   const Rules& rules);

// What the text and the report say.
std::string verdict_text(const Diff& diff);
std::string cause_text(const Divergence& divergence);
std::string difference_text(const Difference& difference);
std::string blind_spot_text(const Diff& diff, const BlindSpot& spot);
std::string culprit_text(const Diff& diff, const Culprit& culprit);
std::string undecided_text(const Diff& diff, const Undecided& undecided);
// What was left out or let pass, a line each.
std::vector<std::string> notes_on(const Diff& diff);

// At most `top` rows of each list.
Json diff_json(const Diff& diff, size_t top = SIZE_MAX);
void print_diff(const Diff& diff, size_t top);

}  // namespace clc::inspect
