#pragma once

#include <CL/cl.h>

// Parts of extensions that some of the headers we build with lack.
namespace clc {

// cl_ext_buffer_device_address
constexpr cl_mem_properties kMemDevicePrivateAddress = 0x5000;
constexpr cl_mem_info kMemDeviceAddress = 0x5001;
constexpr cl_kernel_exec_info kExecInfoDevicePointers = 0x5002;
using SetDevicePointer = cl_int (*)(cl_kernel, cl_uint, cl_ulong);

// Intel's: flags as a property, and the flag that lifts CL_DEVICE_MAX_MEM_ALLOC_SIZE.
constexpr cl_mem_properties kMemFlagsIntel = 0x10001;
constexpr cl_mem_flags kMemUnrestrictedSize = 1 << 23;

using GetVariablePointer = cl_int (*)(cl_device_id, cl_program, const char*, size_t*, void**);
constexpr const char* kGetVariablePointer = "clGetDeviceGlobalVariablePointerINTEL";

}  // namespace clc
