#include "icd_layer/snapshot/poison.hpp"

#include "format/schema/image_extent.hpp"
#include "icd_layer/objects/device.hpp"

namespace clc::layer {
namespace {

using format::kPoison;
using format::MemoryKind;

// Through a buffer, since a fill colour cannot say every bit pattern, and the host may have no access.
cl_int fill_image(const Api& api, cl_command_queue queue, const Memory& image) {
  std::vector<unsigned char> pattern(image.record.size, kPoison);
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(api.clReleaseMemObject)> source(
      api.clCreateBuffer(image.context, CL_MEM_COPY_HOST_PTR, pattern.size(), pattern.data(), &status),
      api.clReleaseMemObject);
  if (!source) return status;
  const std::array<size_t, 3> origin{};
  status = api.clEnqueueCopyBufferToImage(queue, source.get(), image.handle, 0, origin.data(),
                                          format::whole_image(image.record).data(), 0, nullptr, nullptr);
  return status != CL_SUCCESS ? status : api.clFinish(queue);
}

cl_int fill(const Api& api, cl_command_queue queue, const Device& device, const Memory& memory) {
  const size_t size = memory.record.size;
  if (device.version < 120) return CL_INVALID_OPERATION;
  if (memory.record.kind == MemoryKind::Image) return fill_image(api, queue, memory);
  if (memory.handle != nullptr)
    return api.clEnqueueFillBuffer(queue, memory.handle, &kPoison, 1, 0, size, 0, nullptr, nullptr);
  auto fill_pointer = api.clEnqueueSVMMemFill;
  if (format::is_usm(memory.record.kind)) {
    fill_pointer = reinterpret_cast<decltype(fill_pointer)>(
        api.clGetExtensionFunctionAddressForPlatform(device.platform, "clEnqueueMemFillINTEL"));
  }
  return fill_pointer != nullptr
             ? fill_pointer(queue, memory.pointer(), &kPoison, 1, size, 0, nullptr, nullptr)
             : CL_INVALID_OPERATION;
}

}  // namespace

void poison(const Api& api, const Memory& memory, cl_device_id device) {
  // Memory with a limit may be another's, and imported with its contents.
  const bool is_foreign = memory.limit && memory.handle != nullptr;
  if (!options().poison || memory.parent || is_foreign ||
      (memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    return;
  const OwnTime own_time;
  if (device == nullptr) {
    const auto devices = query_list<cl_device_id>(api.clGetContextInfo, memory.context, CL_CONTEXT_DEVICES);
    if (!devices.empty()) device = devices.front();
  }
  cl_int status = CL_SUCCESS;
  const OwnQueue queue(api.clCreateCommandQueue(memory.context, device, 0, &status),
                       api.clReleaseCommandQueue);
  if (queue) status = fill(api, queue.get(), device_of(api, device), memory);
  if (status == CL_SUCCESS) status = api.clFinish(queue.get());
  if (status != CL_SUCCESS)
    recorder().notice("--poison left some memory as it was: the driver gave " + error_name(status));
}

}  // namespace clc::layer
