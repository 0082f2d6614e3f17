#pragma once

#include "icd_layer/snapshot/site.hpp"

// --after, --on-demand, --steps, --skip and --count. Only for options that have a trigger.
namespace clc::layer {

// Looks at the clock and at the capture's folder, before a launch is chosen.
[[gnu::noinline]] void watch_triggers(uint64_t host_ns);

// For a launch that the filters let through.
format::Choice triggers_choice(const Site& site);

// For every launch on record.
void count_for_triggers(const Site& site, format::Choice choice);

}  // namespace clc::layer
