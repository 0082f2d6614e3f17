// An OpenCL driver that does nothing, so that launch_loop times the layer alone.
#include <CL/cl_icd.h>

#include <cstring>
#include <string_view>

namespace {

cl_icd_dispatch table;

struct Object {
  cl_icd_dispatch* dispatch = &table;
};
Object platform;
Object device;
Object program;
Object event;

template <typename T>
cl_int reply(const T& value, void* into, size_t* size) {
  if (into != nullptr) std::memcpy(into, &value, sizeof value);
  if (size != nullptr) *size = sizeof value;
  return CL_SUCCESS;
}

template <typename Handle, typename... Args>
Handle create(Args... /*args*/) {
  return reinterpret_cast<Handle>(new Object);
}

template <typename... Args>
cl_int succeed(Args... /*args*/) {
  return CL_SUCCESS;
}

// The queries' names differ across object types, so one function answers them all.
template <typename Handle>
cl_int get_info(Handle /*handle*/, cl_uint name, size_t /*room*/, void* into, size_t* size) {
  switch (name) {
    case CL_PLATFORM_EXTENSIONS:
      return reply("cl_khr_icd", into, size);
    case CL_PLATFORM_VERSION:
    case CL_DEVICE_VERSION:
      return reply("OpenCL 1.2 idle", into, size);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
    case CL_DEVICE_NAME:
    case CL_KERNEL_FUNCTION_NAME:
      return reply("idle", into, size);
    case CL_DEVICE_PLATFORM:
      return reply(&platform, into, size);
    case CL_QUEUE_DEVICE:
    case CL_PROGRAM_DEVICES:
      return reply(&device, into, size);
    case CL_KERNEL_PROGRAM:
      return reply(&program, into, size);
    case CL_KERNEL_NUM_ARGS:
      return reply(cl_uint{2}, into, size);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return reply(cl_int{CL_COMPLETE}, into, size);
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
    case CL_PROFILING_COMMAND_START:
    case CL_PROFILING_COMMAND_END:
      return reply(cl_ulong{name} * 1000, into, size);
    default:
      return CL_INVALID_VALUE;
  }
}

template <typename Handle>
cl_int list_one(Object& object, Handle* into, cl_uint* count) {
  if (into != nullptr) *into = reinterpret_cast<Handle>(&object);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int list_platforms(cl_uint /*room*/, cl_platform_id* into, cl_uint* count) {
  table.clGetPlatformInfo = get_info;
  table.clGetDeviceInfo = get_info;
  table.clGetCommandQueueInfo = get_info;
  table.clGetMemObjectInfo = get_info;
  table.clGetProgramInfo = get_info;
  table.clGetKernelInfo = get_info;
  table.clGetEventInfo = get_info;
  table.clGetEventProfilingInfo = get_info;
  table.clGetProgramBuildInfo = [](auto...) { return CL_INVALID_VALUE; };
  table.clGetDeviceIDs = [](auto, auto, auto, cl_device_id* devices, cl_uint* found) {
    return list_one(device, devices, found);
  };
  table.clCreateContext = create;
  table.clCreateCommandQueue = create;
  table.clCreateBuffer = create;
  table.clCreateKernel = create;
  table.clCreateProgramWithSource = [](auto...) { return reinterpret_cast<cl_program>(&program); };
  table.clBuildProgram = succeed;
  table.clSetKernelArg = succeed;
  table.clFinish = succeed;
  table.clRetainEvent = succeed;
  table.clReleaseEvent = succeed;
  table.clEnqueueNDRangeKernel = [](auto, auto, auto, auto, auto, auto, auto, auto, cl_event* made) {
    return list_one(event, made, nullptr);
  };
  return list_one(platform, into, count);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clGetPlatformInfo")
    return reinterpret_cast<void*>(&get_info<cl_platform_id>);
  return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(&list_platforms)
                                                            : nullptr;
}
