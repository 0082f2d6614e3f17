#pragma once

#include "launch/capture_types.hpp"
#include "replay/worker/device.hpp"

namespace clc::replay {

// Refuses, naming what the device lacks for these arguments.
void require_argument_features(const Device& device, const format::Device& captured,
                               std::span<const TypedArgument> arguments);

// What the captured device had and this one lacks, if that explains a failed build; else empty.
std::string feature_behind_failure(const Device& device, const format::Device& captured,
                                   const std::string& options, const std::string& log);

}  // namespace clc::replay
