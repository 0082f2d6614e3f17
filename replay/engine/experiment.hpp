#pragma once

#include "common/base/statistics.hpp"
#include "format/read/excerpt.hpp"
#include "launch/argument_edit.hpp"
#include "launch/change/source_edit.hpp"
#include "launch/change/work_size.hpp"
#include "launch/definitions.hpp"

#include "launch/footprint.hpp"
#include "launch/scramble.hpp"
#include "replay/engine/evidence.hpp"
#include "replay/engine/tally.hpp"
#include "replay/engine/trail.hpp"
#include "replay/engine/workload.hpp"

namespace clc::replay {

// A change to a workload's kernels. Default-constructed, they are as captured.
struct Variant {
  bool new_source = false;  // that of the experiment
  std::string options;      // appended to the captured ones
  std::vector<uint64_t> local;
  bool driver_picks_local = false;
  std::vector<std::string> without;  // approximations, as approximations.hpp names them

  WorkSize global;
  std::vector<ArgumentEdit> arguments;
  uint64_t edition = 0;  // of the files that its build reads, where they may change between experiments
  bool is_left_out = false;
  std::optional<probe::Statements> noted;  // these get notes, which no work-item takes

  bool operator==(const Variant&) const = default;

  // The captured program, launched as this variant is.
  Variant with_captured_program() const {
    return {
        .local = local, .driver_picks_local = driver_picks_local, .global = global, .arguments = arguments};
  }
  bool changes_program() const { return new_source || !options.empty() || !without.empty(); }
};

// A byte in place of what FindOverwritten found.
struct Prefill {
  fs::path folder;
  std::vector<size_t> ranges;
  uint8_t byte = 0;
};

// What becomes of the memory on its way to the device. Only `move` applies to a chain.
struct MemoryChanges {
  // Oclgrind is told that nothing wrote these. They still get their captured bytes, or else `refill`.
  std::vector<RegionSpan> unwritten;
  std::optional<uint8_t> refill;
  uint32_t move = 0;  // each value but 0 puts all memory in another place
  Scramble scramble = Scramble::kNothing;
  fs::path inputs;  // a folder like a saved result's: each region in it replaces the captured one
  Prefill prefill;

  bool is_none() const { return unwritten.empty() && move == 0; }
};

// What Oclgrind looks for beside bad accesses, in place of what its variables say.
struct Checks {
  bool races = false;
  bool uninitialized = false;

  std::string compiler_options;  // clang's own
  bool divisions = false;        // of an integer scalar, by zero
};

// When a measurement stops. A round is one sample of each variant.
struct Sampling {
  uint64_t min_rounds = 0;
  uint64_t max_rounds = 0;
  double min_seconds = 0;
  double max_seconds = 0;

  static Sampling exactly(uint64_t rounds) { return {rounds, rounds}; }
};

// How a workload runs. Default-constructed, that is as captured.
struct Experiment {
  Variant variant;
  SourceEdit source;
  std::optional<double> timeout;  // for each run of a kernel, in seconds; else default_timeout()
  MemoryChanges memory;
  std::optional<Checks> checks;
  Rules rules;
  fs::path drivers_cache;  // in place of the user's
};

// Each of these is a job: what a worker does with a workload.

struct Verify {
  fs::path expected;                    // a folder that Keep filled, in place of the captured outputs
  std::set<size_t> expected_arguments;  // if there are any, only these are judged: the user gave their values
  std::optional<Variant> witness;       // what made `expected`, if that is not the variant itself
  bool is_the_standard = false;         // the other way round: `expected` is what is judged, by this run
  bool measures_rounding = true;        // else what only a measurement could excuse is a mismatch
  bool looks_for_chance = true;         // repeats a mismatch, to see whether it agrees with itself
  fs::path dump_folder;                 // gets a folder for each launch, with its memory arguments
  std::optional<format::Device> origin;  // of `expected`, if that may be another device
  std::string why_no_noise;              // if not empty, rounding is measured by nudging the inputs
  std::optional<Footprint>
      footprint;  // of a lone launch; what the host may have written beside it is not judged

  bool judges(std::optional<size_t> argument) const {
    return expected_arguments.empty() || (argument && expected_arguments.contains(*argument));
  }
};

// Judges nothing, and keeps the result for others to be judged by.
struct Keep {
  fs::path folder;  // none to drop it
  fs::path dump_folder;
};

// In each range that a lone launch stores to, finds the bytes whose earlier contents decide nothing.
struct FindOverwritten {
  fs::path folder;           // gets a mask for each range that has some
  std::set<size_t> spared;   // ranges that are not to be tried
  double first_timeout = 0;  // of the run on the captured memory
};

// For a reproducer, as launch/allowances.hpp has it.
struct MeasureAllowances {
  fs::path folder;
};

// Hashes the memory after each launch.
struct Trace {};

// Sends the memory before and after launches, and stops behind the last of them.
struct Save {
  std::set<uint64_t> launches;  // empty for all
};

// Runs each launch with the sanitizer's probes.
struct Probe {
  // An observation's culprit, if the worker died in a probed kernel.
  static constexpr uint32_t kProbedRun = 1;
  struct Fatal {
    uint64_t launch = 0;
    std::string reason;
    uint32_t times = 0;
  };

  bool only_bounds = false;
  std::vector<Stretch> unwritten;  // before the first launch
  std::vector<Fatal> fatal;
  uint64_t last_launch = UINT64_MAX;
  std::set<uint64_t> footprints;  // launches to get those of, in place of any check
  bool traces_nonfinite = false;
};

struct Sanitizing {
  // Those that no rule allows.
  std::vector<Finding> faults() const {
    std::vector<Finding> left = findings;
    std::erase_if(left, [](const Finding& each) { return !each.is_fault(); });
    return left;
  }

  SanitizerRow row;
  std::vector<Finding> findings;
  std::vector<Finding> copies;     // of undefined values, to the argument that each has for its variable
  std::vector<Stretch> unwritten;  // after a lone launch
  std::vector<std::pair<uint64_t, Footprint>> footprints;  // by launch
};

// A workload as a worker finds it.
struct WorkloadAddress {
  uint64_t process = 0;
  uint64_t first = 0;
  uint64_t last = 0;
  bool is_chain = false;
  std::vector<KernelId> changed;
  std::optional<format::Excerpt> capture;  // unless the worker has it already
};
inline WorkloadAddress address_of(const Workload& workload) {
  return {workload.process->number, workload.first, workload.last, workload.is_chain, workload.changed};
}

// A chain needs the whole journal, with its transfers.
inline format::Excerpt excerpt_of(const format::Capture& capture, bool is_for_chain) {
  format::Excerpt excerpt = capture.excerpt();
  for (auto& journal : excerpt.journals) {
    if (is_for_chain) journal.offsets.reset();
  }
  return excerpt;
}

// Its series are those of the rival, the other variants and the experiment's own, which all take turns.
struct Time {
  Sampling sampling;
  std::vector<Variant> others;
  std::optional<WorkloadAddress> rival;  // in another capture
  bool cold = false;                     // flushes the device's cache before each sample
  bool counters = false;                 // of the processor
};

using Job = std::variant<Verify, Keep, FindOverwritten, Trace, Save, Time, Probe, MeasureAllowances,
                         TakeNotes, Count>;

// The timings of one variant.
struct Series {
  std::vector<double> samples_ns;
  double build_ns = 0;
  double processor_ns = 0;  // on a CPU device: the median of what a run took on all cores together
  Conditions conditions;
  std::optional<Resources> resources;
  std::vector<Counter> counters;
};

// Of `changed` over `original`, round by round, so that what slows a whole round cancels out.
inline MedianEstimate paired_ratio(const Series& original, const Series& changed) {
  std::vector<double> ratios(original.samples_ns.size());
  std::ranges::transform(changed.samples_ns, original.samples_ns, ratios.begin(), std::divides());
  return estimate_median(std::move(ratios));
}

struct Measurement {
  std::vector<Series> series;

  bool host_clock = false;
};

// A launch's memory, just before it or just after.
struct Moment {
  uint64_t launch = 0;
  std::optional<double> run_ns;  // only after
  WorkSize local;
  Fingerprint regions;
  std::vector<format::Id> memories;  // of each region
  std::vector<format::Id> indirect;
};

// What Save sends as it goes.
struct Delivery {
  std::vector<std::string> chunks;  // those that it has not sent before
  std::optional<Moment> moment;
};

// What came of a job.
struct Observation {
  Evidence evidence;
  std::optional<Measurement> measurement;  // of Time, unless it failed
  std::vector<ChainPoint> trace;
  std::vector<std::pair<size_t, std::string>> overwritten;  // the index and the name of each such range
  // What a failure belongs to: a series; or for FindOverwritten, a range, counted from 1.
  size_t culprit = 0;
  std::string output;              // what the kernel and the driver printed
  std::vector<std::string> notes;  // what else the user should know
  std::optional<Sanitizing> sanitizing;
  std::vector<Trail> trails;
  std::vector<Tally> tallies;
};

}  // namespace clc::replay
