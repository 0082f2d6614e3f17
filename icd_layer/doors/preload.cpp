#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/loaders.hpp"

// The door for libclcapture-preload.so, which stands in front of a loader or of a driver. It replaces the
// functions of that library in `table` with hooks.
extern "C" [[gnu::visibility("default")]] void clcapture_hook_library(const char* library,
                                                                      cl_icd_dispatch* table) {
  using namespace clc::layer;
  contain_failure([&] {
    note_door(library, "preload");
    // A loader may have another door too, and a driver may call its own entry points.
    doors_may_be_stacked = true;
    hook_table(*table, kDispatchSlots);
  });
}
