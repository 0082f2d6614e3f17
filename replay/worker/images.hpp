#pragma once

#include <array>

#include "format/schema/records.hpp"
#include "replay/worker/device.hpp"

namespace clc::replay {

// An image like the captured one, over `beneath` unless that is null. Refuses, naming what is lacking.
MemoryHandle create_image(const Device& device, const format::Memory& image, cl_mem_flags flags,
                          cl_mem beneath);

// All of it, as the region of clEnqueueReadImage.
std::array<size_t, 3> whole_image(const format::Memory& image);

}  // namespace clc::replay
