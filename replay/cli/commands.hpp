#pragma once

#include "replay/cli/options.hpp"

// What clreplay does. Each returns the exit status, and throws Error for a wrong call.
namespace clc::replay {

int list_devices(bool as_json);
int replay_capture(const Options& options);

// `places` are the files that shards wrote, or the folder of their --results.
int merge_results(const std::vector<std::string>& places, bool as_json);

}  // namespace clc::replay
