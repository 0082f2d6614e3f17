#pragma once

#include <atomic>
#include <memory>

#include "common/opencl/quirks.hpp"
#include "icd_layer/core/driver.hpp"
#include "icd_layer/core/recorder.hpp"

namespace clc::layer {

struct Device {
  cl_platform_id platform = nullptr;
  format::Device record;
  int version = 0;  // of the platform: 120, 300
  Quirks quirks;
  bool shares_host_memory = false;
  // Whether a query about an event is known not to wait for other commands. A Scout finds out.
  std::unique_ptr<std::atomic<bool>> answers_at_once = std::make_unique<std::atomic<bool>>(false);
};

// Records the device when it is first seen. The reference stays valid.
const Device& device_of(const Api& api, cl_device_id handle);

// A new sub-device may have the handle of a released one.
void forget_device(cl_device_id handle);
// So may any device of a driver that is loaded again.
void forget_all_devices();

}  // namespace clc::layer
