#pragma once

#include "format/schema/records.hpp"
#include "replay/worker/device.hpp"

namespace clc::replay {

// An image like the captured one, over `beneath` unless that is null. Refuses, naming what is lacking.
MemoryHandle create_image(const Device& device, const format::Memory& image, cl_mem_flags flags,
                          cl_mem beneath);

}  // namespace clc::replay
