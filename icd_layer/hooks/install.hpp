#pragma once

#include "icd_layer/hooks/hook.hpp"

namespace clc::layer {

// Saves the first `slot_count` functions of `table` as those of the next driver, and puts hooks in their
// places. Throws Error if there are too many drivers.
void hook_table(Api& table, size_t slot_count, const char* door);
bool has_hooked_a_table();

// The loader is about to unload the drivers.
void leave_drivers();

// Harvests until nothing is in flight, for an application that may make no further call.
void harvest_in_background();

// One for each file of hooks.
void hook_command_buffers();
void hook_events();
void hook_extension_lookups();
void hook_kernels();
void hook_memory();
void hook_pointers();
void hook_programs();
void hook_queues();
void hook_transfers();
void hook_for_tracing();

// The process has made a context, so its driver is up.
void watch_for_exit();

}  // namespace clc::layer
