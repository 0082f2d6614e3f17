#pragma once

#include "icd_layer/core/driver.hpp"

// Hooks in a driver's own dispatch table, which every loader calls through.
namespace clc::layer {

// Hooks all of it, unless that is done. The driver's library must stay open. `name` is for a failure.
void hook_driver(cl_platform_id platform, const std::string& name);

// For a loader that takes layers. Leaves its drivers as they are, but that a context which is made past the
// layer, through another loader, has that driver hooked.
void watch_drivers_of(const Api& api);

}  // namespace clc::layer
