#pragma once

#include "replay/engine/devices.hpp"
#include "replay/experiments/plan.hpp"

namespace clc::replay {

// Work-group sizes that divide `global` and fit the device. Of more than 64, the rounder ones are kept.
std::vector<std::vector<uint64_t>> legal_local_sizes(const std::vector<uint64_t>& global,
                                                     const DeviceInfo& device);

// Every combination that the tuning flags name, each on top of the user's own change.
std::vector<Variant> search_space(const Group& group, const DeviceInfo& device, const Settings& settings);

// A macro is often the edge of the work-group too. These are `variant` with the work-group following each
// of its tuned numbers in turn, where that is legal.
std::vector<Variant> with_matching_groups(const Variant& variant, const Group& group,
                                          const Settings& settings);

}  // namespace clc::replay
