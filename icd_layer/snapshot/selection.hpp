#pragma once

#include "icd_layer/snapshot/site.hpp"

// Which launches get a snapshot.
namespace clc::layer {

// What holds for every launch of a kernel in this process.
format::Choice standing_choice(const std::string& kernel_name);

bool chooses_every_launch();

// `function` is a hash of the kernel's name and build. The reference stays valid.
KernelTally& tally_of(uint64_t function);

Patience& patience_of(const Site& site);

// For the launch that is `ahead` launches from now. Notes in `site` what will not change again.
format::Choice choose(Site& site, const KernelState& kernel, uint64_t ahead = 0);

// These count towards the automatic choices: every launch on record, and one whose snapshot was taken.
void count_launch(const Site& site, format::Choice choice);
void count_snapshot(const Site& site, const KernelState& kernel);

// No later launch is chosen. The user is told a `cause`, where that is a loss.
void stop_snapshots(format::Choice reason, std::string_view cause = {});

}  // namespace clc::layer
