#pragma once

#include "icd_layer/objects/program.hpp"

// A binary that the capture saw being built is the program that it came from, here as in every other tool.
namespace clc::layer {

// The application has read this binary from that build.
void note_binary_of(const Build& build, std::string_view binary);

// The build that a loaded binary came from, or else `build` itself.
const Build& portable(const Build& build);

// Whether to answer CL_INVALID_BINARY, so that the application builds from source. The arguments are those of
// clCreateProgramWithBinary.
bool must_refuse_binary(const Api& api, cl_context context, cl_uint count, const cl_device_id* devices,
                        const size_t* lengths, const unsigned char** binaries);

}  // namespace clc::layer
