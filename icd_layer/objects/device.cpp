#include "icd_layer/objects/device.hpp"

#include <deque>

#include "format/write/device_record.hpp"

namespace clc::layer {
namespace {

struct KnownDevices {
  std::mutex mutex;
  std::deque<Device> all;
  std::map<cl_device_id, const Device*> by_handle;
};

Device describe_device(const Api& api, cl_device_id handle) {
  Device device;
  device.platform = query<cl_platform_id>(api.clGetDeviceInfo, handle, CL_DEVICE_PLATFORM);
  device.shares_host_memory = query<cl_bool>(api.clGetDeviceInfo, handle, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  const format::Device& record = device.record =
      format::device_record(api.clGetDeviceInfo, api.clGetPlatformInfo, handle);
  device.version = opencl_version(record.platform_version);
  device.quirks = quirks_of(record.platform, record.platform_version);
  *device.answers_at_once = device.quirks.is_single_threaded;
  return device;
}

}  // namespace

const Device& device_of(const Api& api, cl_device_id handle) {
  auto& known = per_process<KnownDevices>();
  std::unique_lock lock(known.mutex);
  if (!known.by_handle.contains(handle)) {
    lock.unlock();
    Device device = describe_device(api, handle);
    lock.lock();
    if (!known.by_handle.contains(handle)) {
      device.record.id = recorder().new_id();
      recorder().append(device.record);
      known.by_handle[handle] = &known.all.emplace_back(std::move(device));
    }
  }
  return *known.by_handle.at(handle);
}

void forget_device(cl_device_id handle) {
  auto& known = per_process<KnownDevices>();
  const std::lock_guard lock(known.mutex);
  known.by_handle.erase(handle);
}

void forget_all_devices() {
  auto& known = per_process<KnownDevices>();
  const std::lock_guard lock(known.mutex);
  known.by_handle.clear();
}

}  // namespace clc::layer
