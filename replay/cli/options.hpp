#pragma once

#include "replay/experiments/settings.hpp"

namespace clc::replay {

// The command line, checked.
struct Options : Settings {
  fs::path capture;
  std::vector<std::string> devices;
  std::optional<std::string> reference;
  fs::path results_folder;
  fs::path baseline;
  bool json = false;
  std::string criteria;            // the flags that decide what passes, as they were given
  std::string single_launch_flag;  // one that was given, and that a chain has no use for
};

// Each throws Error, naming its flag.
Shard parse_shard(std::string_view text);
std::vector<TunedMacro> parse_tuned_macros(const std::vector<std::string>& flags);

}  // namespace clc::replay
