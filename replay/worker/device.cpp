#include "replay/worker/device.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "format/write/device_record.hpp"

namespace clc::replay {

std::vector<cl_device_id> find_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    devices.resize(devices.size() + count);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data() + devices.size() - count, nullptr);
  }
  return devices;
}

DeviceInfo describe_device(cl_device_id device) {
  const format::Device record = format::device_record(clGetDeviceInfo, clGetPlatformInfo, device);
  const auto item_sizes = query_list<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {record.name,
          record.driver,
          record.platform,
          record.platform_version,
          record.type,
          query<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
          {item_sizes.begin(), item_sizes.end()},
          record};
}

cl_int Device::fault() const {
  const cl_uint zero = 0;
  const cl_int status =
      clEnqueueWriteBuffer(queue.get(), word_.get(), CL_TRUE, 0, sizeof zero, &zero, 0, nullptr, nullptr);
  return status != CL_SUCCESS ? status : clFinish(queue.get());
}

Device::Device(cl_device_id device)
    : id(device),
      info(describe_device(device)),
      version(opencl_version(info.record.version)),
      language_version(opencl_version(query_text(clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_VERSION))),
      svm(version >= 200 ? get<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) : 0),
      base_alignment(std::max(get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U)),
      context(create("create a context", clCreateContext, nullptr, 1, &id, nullptr, nullptr)),
      queue(create("create a queue", clCreateCommandQueue, context.get(), id, CL_QUEUE_PROFILING_ENABLE)),
      word_(create("allocate memory", clCreateBuffer, context.get(), CL_MEM_READ_WRITE, sizeof(cl_uint),
                   nullptr)) {
  for (const std::string& name : split(info.record.extensions, ' ')) {
    features.insert(name);
  }
  if (version < 300) return;
  for (const auto& each :
       query_list<cl_name_version>(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    // Its drafts have other constants.
    if (std::string_view(each.name) == "cl_ext_buffer_device_address" && CL_VERSION_MAJOR(each.version) == 0)
      features.erase(each.name);
  }
  for (const auto& feature : query_list<cl_name_version>(clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_FEATURES)) {
    features.insert(feature.name);
  }
  for (const auto& each : query_list<cl_name_version>(clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
    const int number = CL_VERSION_MAJOR(each.version) * 100 + CL_VERSION_MINOR(each.version) * 10;
    language_version = std::max(language_version, number);
  }
}

}  // namespace clc::replay
