#pragma once

#include <atomic>

#include "icd_layer/objects/memory.hpp"
#include "icd_layer/objects/queue.hpp"

namespace clc::layer {

// For --poison: fills memory that was just created, unless the application gave it contents. It waits only
// for a queue of its own, which nothing else can hold up. What cannot be filled gets a notice.
void poison(const Api& api, const Memory& memory, cl_device_id device = nullptr);

// In a context of several devices, a driver may allocate a buffer or an image only where it is used. So there
// the fill is put off until the first command that names the memory, and made on that command's device.
inline std::atomic<bool> is_poison_put_off = false;
// `view` may be null.
void poison_before_use(const Queue& queue, Memory* view);
// For a call that may use any memory.
void poison_before_unseen_use();

}  // namespace clc::layer
