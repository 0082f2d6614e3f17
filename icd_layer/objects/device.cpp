#include "icd_layer/objects/device.hpp"

#include <deque>

#include "common/base/text.hpp"
#include "common/opencl/version.hpp"

namespace clc::layer {
namespace {

struct KnownDevices {
  std::mutex mutex;
  std::deque<Device> all;
  std::map<cl_device_id, const Device*> by_handle;
};

std::vector<std::string> predefined_macros(const Api& api, cl_device_id handle,
                                           const format::Device& device) {
  const int version = opencl_version(device.version);
  std::vector<std::string> macros{fmt::format("__OPENCL_VERSION__={}", version)};
  for (const std::string& extension : split(device.extensions, ' ')) macros.push_back(extension + "=1");
  if (version >= 300) {
    for (const auto& feature :
         query_list<cl_name_version>(api.clGetDeviceInfo, handle, CL_DEVICE_OPENCL_C_FEATURES)) {
      macros.push_back(fmt::format("{}=1", static_cast<const char*>(feature.name)));
    }
  }
  if (query<cl_bool>(api.clGetDeviceInfo, handle, CL_DEVICE_IMAGE_SUPPORT) != 0)
    macros.emplace_back("__IMAGE_SUPPORT__=1");
  if (device.little_endian) macros.emplace_back("__ENDIAN_LITTLE__=1");
  return macros;
}

Device describe_device(const Api& api, cl_device_id handle) {
  const auto text = [&](cl_device_info name) { return query_text(api.clGetDeviceInfo, handle, name); };
  Device device;
  device.platform = query<cl_platform_id>(api.clGetDeviceInfo, handle, CL_DEVICE_PLATFORM);
  device.shares_host_memory = query<cl_bool>(api.clGetDeviceInfo, handle, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  format::Device& record = device.record;
  record.name = text(CL_DEVICE_NAME);
  record.vendor = text(CL_DEVICE_VENDOR);
  record.version = text(CL_DEVICE_VERSION);
  record.driver = text(CL_DRIVER_VERSION);
  record.extensions = text(CL_DEVICE_EXTENSIONS);
  record.platform = query_text(api.clGetPlatformInfo, device.platform, CL_PLATFORM_NAME);
  record.platform_version = query_text(api.clGetPlatformInfo, device.platform, CL_PLATFORM_VERSION);
  record.type = query<cl_device_type>(api.clGetDeviceInfo, handle, CL_DEVICE_TYPE);
  record.address_bits = query<cl_uint>(api.clGetDeviceInfo, handle, CL_DEVICE_ADDRESS_BITS);
  record.little_endian = query<cl_bool>(api.clGetDeviceInfo, handle, CL_DEVICE_ENDIAN_LITTLE) != 0;
  record.macros = predefined_macros(api, handle, record);
  device.version = opencl_version(record.platform_version);
  device.quirks = quirks_of(record.platform, record.platform_version);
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
