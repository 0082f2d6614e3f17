#pragma once

#include <cstdint>
#include <string>

namespace clc {

// OpenCL's names for its constants; the number where it has none.
std::string error_name(int32_t status);         // CL_INVALID_VALUE
std::string constant_name(uint32_t value);      // CL_RGBA, CL_FLOAT, CL_MEM_OBJECT_IMAGE2D, CL_FILTER_LINEAR
std::string memory_flag_names(uint64_t flags);  // CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR

}  // namespace clc
