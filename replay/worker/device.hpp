#pragma once

#include <set>

#include "replay/worker/opencl.hpp"

namespace clc::replay {

std::vector<cl_device_id> find_devices();
DeviceInfo describe_device(cl_device_id device);

// A device with a context and an in-order, profiling queue.
struct Device {
  explicit Device(cl_device_id device);

  template <typename T>
  T get(cl_device_info name) const {
    return query<T>(clGetDeviceInfo, id, name);
  }

  template <typename Function>
  Function extension_function(const char* name) const {
    void* address = clGetExtensionFunctionAddressForPlatform(get<cl_platform_id>(CL_DEVICE_PLATFORM), name);
    if (address == nullptr) cannot_run_here("the driver lacks {}", name);
    return reinterpret_cast<Function>(address);
  }

  // CL_SUCCESS while it still carries out commands, and else the error that it gives.
  cl_int fault() const;

  // An extension, or an OpenCL C feature macro.
  bool has(const std::string& feature) const { return features.contains(feature); }

  cl_device_id id;
  DeviceInfo info;
  int version = 0;              // 120 for OpenCL 1.2. A driver may crash on a call newer than this.
  int language_version = 0;     // the newest OpenCL C, likewise
  cl_bitfield svm = 0;          // its SVM capabilities
  uint64_t base_alignment = 1;  // of sub-buffers, in bytes
  std::set<std::string> features;
  ContextHandle context;
  QueueHandle queue;

 private:
  MemoryHandle word_;  // for fault(), when no more memory may be to be had
};

}  // namespace clc::replay
