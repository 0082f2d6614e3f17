#pragma once

#include <optional>

#include "common/base/selection.hpp"
#include "replay/worker/messages.hpp"
#include "replay/worker/worker.hpp"

namespace clc::replay {

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;
};

// One --tune flag.
struct TunedMacro {
  std::string name;
  std::vector<std::string> values;
};

// The command line, checked.
struct Options {
  fs::path capture;
  std::vector<std::string> devices;

  std::string kernel;
  NumberSet launches;
  std::optional<uint64_t> process;
  std::optional<Shard> shard;
  fs::path results_folder;

  bool no_bench = false;
  std::optional<uint64_t> repeat;
  std::optional<double> timeout;
  WorkerSettings worker;

  Variant change;
  bool tune_local = false;
  std::vector<TunedMacro> tuned_macros;

  fs::path baseline;
  std::optional<double> max_slowdown;  // percent

  fs::path dump_folder;
  bool json = false;

  bool changes_launches() const { return change != Variant(); }
  bool tunes() const { return tune_local || !tuned_macros.empty(); }
};

// Each throws Error, naming its flag.
Shard parse_shard(std::string_view text);
std::vector<uint64_t> parse_local_size(std::string_view text);
std::vector<TunedMacro> parse_tuned_macros(const std::vector<std::string>& flags);
SourceEdit read_source_edit(const fs::path& path);

}  // namespace clc::replay
