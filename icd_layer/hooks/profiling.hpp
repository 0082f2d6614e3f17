#pragma once

#include "icd_layer/core/driver.hpp"

// The layer turns profiling on in every queue, and hides that from applications that did not ask for it.
namespace clc::layer {

// Kept by handle and past the queue's release, since its events outlive it.
void set_profiling_hidden(cl_command_queue queue, cl_device_id device, bool is_hidden);
bool is_profiling_hidden(cl_command_queue queue);

// The error that clGetEventProfilingInfo would have given for this event without the layer, or CL_SUCCESS.
cl_int native_profiling_error(const Api& api, cl_event event);

}  // namespace clc::layer
