#pragma once

#include "icd_layer/objects/launch.hpp"
#include "icd_layer/objects/transfer.hpp"
#include "icd_layer/tracing/failures.hpp"

// What a call was for, and for one that failed, the likely reason. Only objects that the layer knows are
// asked about, since a driver may crash on any other handle.
namespace clc::layer {

struct LaunchArguments {
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  cl_uint dimensions = 1;
  const size_t* global = nullptr;
  const size_t* local = nullptr;
};

Outcome outcome_of_launch(cl_int status, const LaunchArguments& launch);
Outcome outcome_of_argument(cl_int status, cl_kernel kernel, cl_uint index, size_t size, const void* value);
Outcome outcome_of_transfer(cl_int status, const Transfer& transfer);
Outcome outcome_of_buffer(cl_int status, const Api& api, cl_context context, size_t size);

}  // namespace clc::layer
