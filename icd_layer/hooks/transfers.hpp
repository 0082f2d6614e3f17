#pragma once

#include "icd_layer/objects/transfer.hpp"

namespace clc::layer {

// `submit` calls the driver with a place for the event, and returns its status.
void run_transfer(const Api& api, cl_command_queue handle, const Transfer& transfer, cl_event* event,
                  const std::function<cl_int(cl_event*)>& submit);

}  // namespace clc::layer
