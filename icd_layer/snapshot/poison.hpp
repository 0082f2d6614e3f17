#pragma once

#include "icd_layer/objects/memory.hpp"

namespace clc::layer {

// For --poison: fills memory that was just created, unless the application gave it contents. It waits only
// for a queue of its own, which nothing else can hold up. What cannot be filled gets a notice.
void poison(const Api& api, const Memory& memory, cl_device_id device = nullptr);

}  // namespace clc::layer
