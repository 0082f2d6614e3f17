#pragma once

#include "common/base/selection.hpp"
#include "replay/engine/experiment.hpp"

namespace clc::replay {

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;
};

struct TunedMacro {
  std::string name;
  std::vector<std::string> values;
};

// What to find out about a capture.
struct Settings {
  std::string kernel;
  std::string program;  // the start of its key
  NumberSet launches;
  std::optional<uint64_t> process;
  std::optional<Shard> shard;
  bool chain = false;

  Rules rules;
  std::optional<double> timeout;
  fs::path dump_folder;
  bool explain = false;
  fs::path reduce_folder;
  double time_limit = 900;  // of a reduction, in seconds

  bool no_bench = false;
  std::optional<uint64_t> repeat;
  bool cold = false;
  bool counters = false;
  bool is_for_baseline = false;        // its timings may be held against those of another run
  std::optional<double> max_slowdown;  // percent

  Variant change;
  SourceEdit source;
  // Other memory for a single launch, as in Experiment.
  fs::path inputs;
  fs::path expected;
  std::set<size_t> expected_arguments;
  bool has_other_inputs = false;  // in memory or by value: the captured outputs then say nothing
  bool tune_local = false;
  std::vector<TunedMacro> tuned_macros;

  bool changes_launches() const { return change != Variant(); }
  bool tunes() const { return tune_local || !tuned_macros.empty(); }
};

}  // namespace clc::replay
