#pragma once

#include "icd_layer/hooks/hook.hpp"

namespace clc::layer {

// Saves the first `slot_count` functions of `table` in `beneath`, at the index that it returns, and puts
// hooks in their places. `reused` is an index whose table is no longer in use. Throws Error if there are too
// many.
size_t hook_table(Api& table, size_t slot_count, std::optional<size_t> reused = {});

// A loader is about to unload the drivers.
void leave_drivers();

// Harvests until nothing is in flight, for an application that may make no further call.
void harvest_in_background();

// One for each file of hooks.
void hook_callbacks();
void hook_command_buffers();
void hook_events();
void hook_extension_lookups();
void hook_kernels();
void hook_memory();
void hook_pointers();
void hook_programs();
void hook_queues();
void hook_transfers();
void hook_unknown_extensions();
void hook_variables();
void hook_all_plainly();
void name_core_functions();

// The process has made a context, so its driver is up.
void watch_for_exit();

}  // namespace clc::layer
