#pragma once

#include "common/base/statistics.hpp"
#include "format/read/excerpt.hpp"
#include "launch/argument_edit.hpp"
#include "launch/change/source_edit.hpp"
#include "launch/change/work_size.hpp"
#include "launch/definitions.hpp"
#include "launch/judge.hpp"
#include "launch/scramble.hpp"

namespace clc::replay {

// A change to a launch. Default-constructed, it is the launch as captured.
struct Variant {
  bool new_source = false;  // that of the experiment
  std::string options;      // appended to the captured ones
  std::vector<uint64_t> local;
  bool driver_picks_local = false;
  std::vector<std::string> without;   // approximations, as approximations.hpp names them
  std::optional<uint8_t> local_fill;  // the byte that local memory starts as; only on Oclgrind
  WorkSize global;
  std::vector<ArgumentEdit> arguments;

  bool operator==(const Variant&) const = default;
  uint64_t edition = 0;  // of the files that its build reads, where they may change between experiments

  bool changes_program() const { return new_source || !options.empty() || !without.empty() || local_fill; }
};

// What becomes of the launch's memory on its way to the device.
struct MemoryChanges {
  // Oclgrind is told that nothing wrote these. They still get their captured bytes, or else `refill`.
  std::vector<RegionSpan> unwritten;
  std::optional<uint8_t> refill;
  uint32_t move = 0;  // each value but 0 puts all memory in another place
  Scramble scramble = Scramble::kNothing;
  fs::path inputs;  // a folder like a saved result's: each region in it replaces the captured one

  bool is_none() const { return unwritten.empty() && move == 0; }
};

// What Oclgrind looks for beside bad accesses, in place of what its variables say.
struct Checks {
  bool races = false;
  bool uninitialized = false;
  bool only_outer_groups = false;  // the first and the last, with the launch's own sizes and ids
  std::string compiler_options;    // clang's own
  bool divisions = false;          // of an integer scalar, by zero
  bool counts = false;             // prints what the optimised kernel executes
};

// When a measurement stops. A round is one sample of each variant.
struct Sampling {
  uint64_t min_rounds = 0;
  uint64_t max_rounds = 0;
  double min_seconds = 0;
  double max_seconds = 0;

  static Sampling exactly(uint64_t rounds) { return {rounds, rounds}; }
};

// A kernel's name, and its program's key.
using KernelId = std::pair<std::string, std::string>;
KernelId kernel_id(const format::Process& process, const format::Kernel& kernel);

// A launch of another capture, which takes turns with the variants and is timed as the first series.
struct Rival {
  format::Excerpt capture;
  uint64_t process = 0;
  uint64_t launch = 0;
};

// Makes the launch the first of a sequence, which runs as a whole.
struct Chaining {
  uint64_t last = 0;
  std::set<KernelId> changed_kernels;  // those that a variant applies to
  bool traces = false;                 // hashes the memory after each launch, and judges nothing
};

// What to do with a launch. Default-constructed, it verifies the launch as captured.
struct Experiment {
  std::vector<Variant> variants{Variant()};  // one to verify, or any number to time in turns
  SourceEdit source;
  std::optional<double> timeout;  // for each run of the kernel, in seconds; else default_timeout()

  std::optional<Chaining> chain;
  MemoryChanges memory;
  std::optional<Checks> checks;

  Rules rules;
  bool measures_rounding = true;        // else what only a measurement could excuse is a mismatch
  fs::path result_to_save;              // a folder that gets the result, which is then not judged
  fs::path result_to_expect;            // one that was filled so, in place of the captured outputs
  std::set<size_t> expected_arguments;  // if there are any, only these are judged: the user gave their values
  fs::path dump_folder;                 // gets each memory argument after the run

  std::optional<Sampling> sampling;  // times the variants, and verifies nothing
  bool cold = false;                 // flushes the device's cache before each sample
  bool counters = false;             // of the processor, for each variant
  std::optional<Rival> rival;

  bool judges(std::optional<size_t> argument) const {
    return expected_arguments.empty() || (argument && expected_arguments.contains(*argument));
  }
};

// From best to worst.
enum class Status : uint8_t {
  kExact,
  kClose,
  kUnverified,
  kSkipped,
  kMismatch,
  kBuildFailed,
  kTimeout,
  kCrashed
};

inline bool is_pass(Status status) { return status <= Status::kClose; }
inline bool is_failure(Status status) { return status >= Status::kMismatch; }

// What Oclgrind reported.
enum class Fault : uint8_t { kNone, kBadAccess, kRace, kUninitialized, kDivisionByZero };

// An argument, just after a launch.
struct ChainPoint {
  uint64_t launch = 0;
  std::string kernel;
  std::string argument;
  std::string state;  // its hash in a trace, or else how it differs
};

// What the verdict on a chain rests on.
struct ChainFacts {
  uint64_t transfers = 0;
  uint64_t waits = 0;
  uint64_t read_backs = 0;  // that were checked, like `finals`
  uint64_t wrong_read_backs = 0;
  uint64_t finals = 0;
  uint64_t wrong_finals = 0;
  uint64_t inferred_bytes = 0;
  std::string unchecked;  // as in Chain
  std::optional<ChainPoint> first_difference;
  std::vector<ChainPoint> trace;
};

struct Outcome {
  Status status = Status::kExact;
  std::string reason;
  std::string log;  // a build log, or a driver's diagnosis
  bool ran = false;
  bool disagrees_with_itself = false;
  double run_ns = 0;  // on the host's clock
  std::vector<RangeComparison> differences;
  std::vector<std::string> ignored;  // ranges that a rule kept from being judged
  Fault fault = Fault::kNone;
  bool ended_in_build = false;
  ChainFacts chain;

  bool passed() const { return is_pass(status); }
};

// As the driver reports them for a built kernel. None where it does not say.
struct Resources {
  std::optional<uint64_t> private_bytes;
  std::optional<uint64_t> local_bytes;
  std::optional<uint64_t> spill_bytes;
  std::optional<uint64_t> largest_group;
  std::optional<uint64_t> preferred_multiple;
};

// Something counted over one launch.
struct Counter {
  std::string source;  // "linux" or "oclgrind"
  std::string name;
  std::optional<double> value;
  std::string remark;  // why there is no value, or what it leaves out
};

// The timings of one variant.
struct Series {
  std::vector<double> samples_ns;
  double build_ns = 0;
  std::vector<uint64_t> local;  // as it ran
  double processor_ns = 0;      // on a CPU device: the median of what a run took on all cores together
  Resources resources;
  std::vector<Counter> counters;
};

// Of `changed` over `original`, round by round, so that what slows a whole round cancels out.
MedianEstimate paired_ratio(const Series& original, const Series& changed);

struct Measurement {
  std::vector<Series> series;
  bool host_clock = false;
  uint64_t bytes = 0;  // that the arguments span
};

// What came of an experiment.
struct Observation {
  Outcome outcome;
  std::optional<Measurement> measurement;  // if it asked for one, and the outcome is a pass
  size_t culprit = 0;                      // the variant that a failure belongs to
  std::string output;                      // what the kernel and the driver printed
  std::vector<std::string> notes;          // what else the user should know
};

}  // namespace clc::replay
