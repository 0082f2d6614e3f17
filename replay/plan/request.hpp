#pragma once

#include "common/base/selection.hpp"
#include "replay/engine/experiment.hpp"
#include "results/report.hpp"

namespace clc::replay {

struct Selection {
  enum class Grouping : uint8_t { kAsCaptured, kChains, kSingly };

  std::string kernel;
  std::string program;  // the start of its key
  NumberSet launches;
  std::optional<uint64_t> process;
  std::optional<Shard> shard;
  Grouping grouping = Grouping::kAsCaptured;
};

// Other memory for a single launch, as in MemoryChanges and Verify.
struct Given {
  fs::path inputs;
  fs::path expected;
  std::set<size_t> expected_arguments;
  bool has_other_inputs = false;  // in memory or by value: the captured outputs then say nothing
};

// For every study that takes times.
struct Timing {
  std::optional<uint64_t> repeat;
  bool cold = false;
  bool counters = false;
  bool is_for_baseline = false;  // they may be held against those of another run
};

// Each of these is a study: what to find out once the selection is verified.

struct Sanitize {};

struct Explain {};

struct Follow {
  WorkSize work_item;
};

struct Tune {
  struct Macro {
    std::string name;
    std::vector<std::string> values;
  };
  bool local = false;
  std::vector<Macro> macros;
  // These are expressions of the macros.
  std::vector<std::string> conditions;
  std::vector<std::string> global_size;
  std::vector<std::string> local_size;
  std::vector<ArgumentEdit> arguments;
};

struct Lines {};

struct Bench {};

struct Gate {
  fs::path baseline;
  std::optional<double> max_slowdown;  // percent
};

struct SaveTo {
  fs::path folder;
};

struct Reduce {
  fs::path folder;
};

// In the order in which they are made.
using Study = std::variant<Sanitize, Explain, Follow, Lines, Tune, Bench, Gate, SaveTo, Reduce>;

// What to find out about a capture.
struct Request {
  template <typename Kind>
  const Kind* find() const {
    const auto found = std::ranges::find(studies, Study(Kind()).index(), &Study::index);
    return found != studies.end() ? &std::get<Kind>(*found) : nullptr;
  }
  // Adds it, unless it is there.
  template <typename Kind>
  Kind& study() {
    const auto place = std::ranges::lower_bound(studies, Study(Kind()).index(), {}, &Study::index);
    return std::get<Kind>(find<Kind>() != nullptr ? *place : *studies.insert(place, Kind()));
  }
  bool changes_launches() const { return change != Variant(); }
  // The flags that replay with this variant.
  std::string flags_of(const Variant& variant) const;

  Selection selection;
  std::vector<std::string> devices;  // none for the captured ones
  std::optional<std::string> reference;
  Variant change;
  SourceEdit source;
  Given given;
  Rules rules;
  std::optional<double> timeout;
  double time_limit = 900;  // of a search or a reduction, in seconds
  Timing timing;
  std::vector<Study> studies;
  fs::path dump_folder;
  fs::path results_folder;     // gets the shard's report
  std::string criteria;        // the flags that decide what passes, as they were given
  bool keeps_workers = false;  // with their programs and memory, for the next request
  bool names_authors = true;   // of wrong elements, which takes a build for each kernel
};

}  // namespace clc::replay
