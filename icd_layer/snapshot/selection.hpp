#pragma once

#include "icd_layer/snapshot/site.hpp"

// Which launches get a snapshot.
namespace clc::layer {

// What holds for every launch of a kernel in this process.
format::Choice standing_choice(const std::string& kernel_name);

// For the launch that is `ahead` launches from now. Notes in `site` what will not change again.
format::Choice choose(Site& site, uint64_t ahead = 0);

// Counts towards the automatic limit.
void count_snapshot(const Site& site);

// No later launch is chosen; `reason` is kMaxSize or kNoRoom.
void stop_snapshots(format::Choice reason, std::string_view cause);

}  // namespace clc::layer
