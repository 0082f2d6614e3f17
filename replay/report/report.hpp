#pragma once

#include "replay/experiments/carry_over.hpp"
#include "replay/experiments/chains.hpp"
#include "replay/experiments/reduce/reduction.hpp"

namespace clc::replay {

struct DeviceRow {
  size_t index = 0;
  std::string name;
  std::string type;
  std::string platform;
  std::string driver;
};

// The launch and the device that a row is about.
struct Subject {
  size_t process = 0;
  uint64_t launch = 0;
  std::string kernel;
  WorkSize global;
  WorkSize local;
  size_t group = 0;
  std::string device;
  size_t device_index = 0;
};

struct TimeRow {
  int64_t median_ns = 0;
  int64_t ci_low_ns = 0;
  int64_t ci_high_ns = 0;
  int64_t min_ns = 0;
  size_t samples = 0;
  double noise = 0;
  double quiet_to_median = 1;
  double processor_to_median = 0;
  int64_t build_ns = 0;
  std::optional<Resources> resources;  // none for a chain
  std::vector<Counter> counters;
};

struct ChangeRow {
  Ratio ratio;
  std::string flags;
};

// Of a result that stands for a whole chain. Its subject is the first launch.
struct ChainRow : ChainFacts {
  uint64_t last_launch = 0;
  uint64_t lead_in = 0;  // earlier launches that ran first, unchanged and untimed
  std::optional<int64_t> captured_ns;
  std::optional<TimeRow> time;
  std::optional<TimeRow> original;  // with `change`
  std::optional<ChangeRow> change;
  std::vector<std::string> findings;  // where it went wrong, in words
};

struct ResultRow : Subject {
  Outcome outcome;
  std::string argument_set;  // equal for equal by-value arguments; only where coverage is reported
  std::optional<Explanation> explanation;
  std::optional<ChainRow> chain;
};

struct BenchmarkRow : Subject {
  std::string program;
  TimeRow time;
  bool host_clock = false;
  std::optional<bool> cold;
  uint64_t bytes = 0;
  uint64_t launches = 0;
  std::optional<int64_t> captured_ns;
  std::optional<double> weight;    // how many of this launch take as long as its group did; else `launches`
  std::optional<int64_t> mean_ns;  // of the group's captured times
  bool typical = true;
  std::optional<int64_t> snapshot_ns;  // this launch's own captured time
  bool correct = true;
  std::optional<TimeRow> original;  // with `change`
  std::optional<ChangeRow> change;
  std::optional<Ratio> baseline;
  std::optional<bool> too_slow;
  std::optional<TimeRow> baseline_time;  // of a capture's launch

  double bytes_per_second() const { return 1e9 * bytes / time.median_ns; }
};

struct Configuration {
  std::string flags;
  std::string options;
  WorkSize local;
  WorkSize global;
};

struct TrialRow : Configuration {
  Outcome outcome;
  std::optional<int64_t> median_ns;  // none if it was rejected
  size_t samples = 0;
  bool dropped = false;
};

struct TuningRow : Subject {
  std::vector<TrialRow> trials;
  std::optional<Configuration> winner;
  std::string conclusion;
};

// Beside its place, what the shards of one run have in common.
struct ShardRow : Shard {
  std::string selection;
  std::string change;
  std::string source;
  std::tuple<double, double, int64_t> tolerance;  // rtol, atol and ulp; -1 where none is given
  std::string rules;
  std::string reference;
};

// What the verdict on one kernel rests on.
struct CoverageRow : KernelTotals {
  uint64_t launches_judged = 0;
  uint64_t argument_sets_judged = 0;
  std::string advice;  // how to cover more; empty if there is no more
};

// The time that the captured launches would take on a device, as far as its benchmarks cover them.
struct Projection {
  std::optional<int64_t> ns;
  uint64_t launches = 0;
};

// The text, the JSON and the exit status are made from this alone, so they are the same for one run and for
// merged shards.
struct Report {
  uint64_t launches = 0;
  uint64_t snapshots = 0;
  std::optional<ShardRow> shard;
  std::vector<DeviceRow> devices;
  std::vector<ResultRow> results;
  std::vector<BenchmarkRow> benchmarks;
  std::vector<TuningRow> tunings;
  std::vector<KernelTotals> totals;
  std::optional<DeviceRow> reference;
  std::vector<Gap> not_snapshotted;
  std::vector<std::string> unchecked;
  std::optional<Reduction> reduction;
  std::vector<CarryOver> carry_overs;
  std::string capture_id;
  std::string change;    // the flags of an edit
  std::string criteria;  // those that decide what passes

  Projection projection(const DeviceRow& device) const;
  std::vector<CoverageRow> coverage() const;
  // Under which mismatches would pass.
  std::vector<Rule> settling_rules() const;
  size_t benchmarks_too_slow() const;
  int exit_status() const;
};

Report make_report(const Plan& plan, const Settings& settings, const Findings& findings);
Report make_report(const ChainPlan& plan, const Settings& settings, std::span<const ChainResult> results);
DeviceRow device_row(const Target& target);

// In the order of Status.
inline constexpr std::array kStatusNames{"exact",    "close",        "unverified", "skipped",
                                         "mismatch", "build_failed", "timeout",    "crashed"};

inline const char* name_of(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }
const char* name_of(Speed speed);

// In the order of Cause.
inline constexpr std::array kCauseNames{"unknown",          "nondeterministic", "race",
                                        "bad_access",       "uninitialized",    "work_group_size",
                                        "approximate_math", "addresses",        "optimizer"};

}  // namespace clc::replay
