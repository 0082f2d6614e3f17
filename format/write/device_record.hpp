#pragma once

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "common/opencl/cl_query.hpp"
#include "common/opencl/version.hpp"
#include "format/schema/records.hpp"

namespace clc::format {

// What a capture says of a device, but for its id.
inline Device device_record(decltype(&clGetDeviceInfo) ask, decltype(&clGetPlatformInfo) ask_platform,
                            cl_device_id handle) {
  auto* const platform = query<cl_platform_id>(ask, handle, CL_DEVICE_PLATFORM);
  Device record;
  record.name = query_text(ask, handle, CL_DEVICE_NAME);
  record.vendor = query_text(ask, handle, CL_DEVICE_VENDOR);
  record.version = query_text(ask, handle, CL_DEVICE_VERSION);
  record.driver = query_text(ask, handle, CL_DRIVER_VERSION);
  record.extensions = query_text(ask, handle, CL_DEVICE_EXTENSIONS);
  record.platform = query_text(ask_platform, platform, CL_PLATFORM_NAME);
  record.platform_version = query_text(ask_platform, platform, CL_PLATFORM_VERSION);
  record.type = query<cl_device_type>(ask, handle, CL_DEVICE_TYPE);
  record.address_bits = query<cl_uint>(ask, handle, CL_DEVICE_ADDRESS_BITS);
  record.little_endian = query<cl_bool>(ask, handle, CL_DEVICE_ENDIAN_LITTLE) != 0;

  record.single_fp_config = query<cl_device_fp_config>(ask, handle, CL_DEVICE_SINGLE_FP_CONFIG);
  if (record.extensions.find("cl_khr_fp16") != std::string::npos)
    record.half_fp_config = query<cl_device_fp_config>(ask, handle, CL_DEVICE_HALF_FP_CONFIG);
  if (record.extensions.find("cl_khr_fp64") != std::string::npos)
    record.double_fp_config = query<cl_device_fp_config>(ask, handle, CL_DEVICE_DOUBLE_FP_CONFIG);

  const int version = opencl_version(record.version);
  record.macros = {fmt::format("__OPENCL_VERSION__={}", version)};
  for (const std::string& extension : split(record.extensions, ' '))
    record.macros.push_back(extension + "=1");
  if (version >= 300) {
    for (const auto& feature : query_list<cl_name_version>(ask, handle, CL_DEVICE_OPENCL_C_FEATURES))
      record.macros.push_back(fmt::format("{}=1", static_cast<const char*>(feature.name)));
  }
  if (query<cl_bool>(ask, handle, CL_DEVICE_IMAGE_SUPPORT) != 0)
    record.macros.emplace_back("__IMAGE_SUPPORT__=1");
  if (record.little_endian) record.macros.emplace_back("__ENDIAN_LITTLE__=1");
  return record;
}

}  // namespace clc::format
