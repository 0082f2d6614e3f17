#pragma once

#include "icd_layer/objects/launch.hpp"

namespace clc::layer {

// Records the launch, with a snapshot if it is chosen for one, and returns the driver's answer.
cl_int run_launch(const Launch& launch);

// For launches that reach the driver some other way: whether one would be chosen, `ahead` launches from now,
// and its record, with the reason why it has no snapshot though it was chosen.
bool is_chosen(const Launch& launch, uint64_t ahead);
uint64_t record_without_snapshot(const Launch& launch, const std::string& reason);

}  // namespace clc::layer
