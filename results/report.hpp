#pragma once

#include "common/base/source_tree.hpp"
#include "launch/change/work_size.hpp"
#include "results/finding.hpp"
#include "results/lines.hpp"
#include "results/timing.hpp"
#include "results/verdict.hpp"

namespace clc::results {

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

// Of a result that stands for a whole chain. Its subject is the first launch.
struct ChainRow : ChainFacts, Rivals {
  uint64_t last_launch = 0;
  uint64_t lead_in = 0;  // earlier launches that ran first, unchanged and untimed
  std::optional<int64_t> captured_ns;
  std::optional<TimeRow> time;
  bool cold = false;
  std::vector<std::string> findings;  // where it went wrong, in words
};

struct ResultRow : Subject {
  Verdict verdict;
  std::string argument_set;  // equal for equal by-value arguments; only where coverage is reported
  std::optional<Explanation> explanation;
  std::optional<ChainRow> chain;
  std::optional<bool> compared_with_baseline;  // its result, where there is a baseline
  std::optional<SanitizerRow> sanitizer;
  std::optional<Author> author;
  std::optional<Followed> followed;
  std::vector<size_t> finding_indices;  // of those in the report that it has
};

struct BenchmarkRow : Subject, Rivals {
  std::string program;
  TimeRow time;
  bool host_clock = false;
  std::optional<bool> cold;
  std::optional<uint64_t> bytes;  // that it loads from global memory and stores there
  uint64_t launches = 0;
  std::optional<int64_t> captured_ns;
  std::optional<double> weight;    // how many of this launch take as long as its group did; else `launches`
  std::optional<int64_t> mean_ns;  // of the group's captured times
  bool typical = true;
  std::optional<int64_t> snapshot_ns;  // this launch's own captured time
  bool correct = true;

  std::optional<double> bytes_per_second() const {
    return bytes ? std::optional(1e9 * *bytes / time.median_ns) : std::nullopt;
  }
};

struct ProfileRow : Subject, KernelCosts {};

// A line of a profile, among those of all others.
struct LineRow : LineCost {
  std::string kernel;
  std::string version;
  size_t process = 0;
  uint64_t launch = 0;
  size_t device_index = 0;
};

struct Configuration {
  std::string flags;
  std::string options;
  WorkSize local;
  WorkSize global;
};

struct TrialRow : Configuration {
  Verdict verdict;
  std::optional<int64_t> median_ns;  // none if it was rejected
  size_t samples = 0;
  bool dropped = false;
  std::string cause;  // of its rejection
};

// Configurations that failed alike.
struct Rejection {
  std::string cause;
  uint64_t count = 0;
  std::string example;  // the flags of the first
  std::string reason;   // its own
};

struct TuningRow : Subject {
  // The commonest first.
  std::vector<Rejection> rejections() const;

  std::vector<TrialRow> trials;
  std::optional<Configuration> winner;
  std::string conclusion;
  std::optional<ResultRow> whole_chain;  // with the best configuration, where the kernel is a chain's
  double combinations = 0;               // of the tuned values
  uint64_t excluded = 0;                 // of those that were looked at, by --tune-where
  bool is_exhaustive = true;
};

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;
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

// Selected launches that have no snapshot, for one reason.
struct Gap {
  std::string reason;
  bool was_chosen = false;  // the user asked for these snapshots, and they are lost
  uint64_t launches = 0;
};

// All launches of a selected kernel, whether they are selected or not.
struct KernelTotals {
  std::string kernel;
  uint64_t launches = 0;
  uint64_t argument_sets = 0;  // distinct ones, of what is passed by value
  uint64_t snapshots = 0;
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

struct SpecimenSize {
  // "28 lines, 4 KiB of data, 64 work-items"
  std::string text() const;

  uint64_t lines = 0;  // that are not blank, with its headers; 0 for SPIR-V and binaries
  uint64_t code_bytes = 0;
  uint64_t data_bytes = 0;
  uint64_t work_items = 0;
};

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

// How to run the application with a change that was verified and is faster.
struct CarryOver {
  std::string command;  // empty if it cannot be done
  std::vector<std::string> remarks;
};

// A capture of what one device computed.
struct SavedCapture {
  std::string folder;
  uint64_t launches = 0;
  size_t device_index = 0;
};

// What --source made of a program, or of one that was linked into it.
struct EditedUnit {
  std::string program;
  SourceTree files;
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
  std::vector<ProfileRow> profiles;
  std::vector<KernelTotals> totals;
  std::optional<DeviceRow> reference;
  std::vector<Gap> not_snapshotted;
  std::vector<std::string> unchecked;
  std::optional<Reduction> reduction;
  std::vector<CarryOver> carry_overs;
  std::vector<SavedCapture> saved;
  std::string capture_id;
  std::string change;    // the flags of an edit
  std::string criteria;  // those that decide what passes
  std::vector<Finding> findings;
  uint64_t host_commands = 0;  // that were checked
  std::vector<EditedUnit> edits;
  std::string added_options;

  Projection projection(const DeviceRow& device) const;
  std::vector<CoverageRow> coverage() const;
  // Those that have code: for each version of each kernel, the costliest first.
  std::vector<LineRow> lines_by_cost() const;
  // Under which mismatches would pass.
  std::vector<Rule> settling_rules() const;
  size_t benchmarks_too_slow() const;
  size_t faults() const { return std::ranges::count_if(findings, &Finding::is_fault); }
  int exit_status() const;
};

}  // namespace clc::results
