#include "icd_layer/snapshot/read_back.hpp"

#include "common/base/text.hpp"
#include "format/schema/image_extent.hpp"

namespace clc::layer {
namespace {

constexpr std::array<size_t, 3> kImageOrigin{};

struct Staged {
  std::atomic<uint64_t> bytes = 0;
};

// Drivers refuse to read such memory, but they do copy it.
cl_int read_through_copy(const Queue& queue, const Memory& memory, uint64_t offset, std::span<std::byte> into,
                         WaitList after, cl_event* done) {
  const Api& api = queue.api;
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(api.clReleaseMemObject)> copy(
      api.clCreateBuffer(queue.context, CL_MEM_READ_WRITE, into.size(), nullptr, &status),
      api.clReleaseMemObject);
  if (!copy) return status;
  cl_event copied = nullptr;
  if (memory.record.kind == format::MemoryKind::Image) {
    status = api.clEnqueueCopyImageToBuffer(queue.handle, memory.handle, copy.get(), kImageOrigin.data(),
                                            format::whole_image(memory.record).data(), 0, after.count,
                                            after.events, &copied);
  } else {
    status = api.clEnqueueCopyBuffer(queue.handle, memory.handle, copy.get(), offset, 0, into.size(),
                                     after.count, after.events, &copied);
  }
  if (status != CL_SUCCESS) return status;
  const Event owned(api, copied);
  return api.clEnqueueReadBuffer(queue.handle, copy.get(), CL_FALSE, 0, into.size(), into.data(), 1, &copied,
                                 done);
}

cl_int read_any(const Queue& queue, cl_command_queue through, const Memory& memory, uint64_t offset,
                std::span<std::byte> into, WaitList after, cl_event* done) {
  const Api& api = queue.api;
  if (memory.handle == nullptr) {
    auto copy = api.clEnqueueSVMMemcpy;
    if (memory.record.kind != format::MemoryKind::Svm) {
      copy = reinterpret_cast<decltype(copy)>(
          api.clGetExtensionFunctionAddressForPlatform(queue.device.platform, "clEnqueueMemcpyINTEL"));
    }
    if (copy == nullptr) return CL_INVALID_OPERATION;
    return copy(through, CL_FALSE, into.data(), static_cast<const char*>(memory.pointer()) + offset,
                into.size(), after.count, after.events, done);
  }
  if (!host_may_read(memory)) return read_through_copy(queue, memory, offset, into, after, done);
  if (memory.record.kind == format::MemoryKind::Image) {
    return api.clEnqueueReadImage(queue.handle, memory.handle, CL_FALSE, kImageOrigin.data(),
                                  format::whole_image(memory.record).data(), 0, 0, into.data(), after.count,
                                  after.events, done);
  }
  return api.clEnqueueReadBuffer(queue.handle, memory.handle, CL_FALSE, offset, into.size(), into.data(),
                                 after.count, after.events, done);
}

}  // namespace

StagedBytes::StagedBytes(uint64_t size) : size_(size) { per_process<Staged>().bytes += size; }

StagedBytes::~StagedBytes() { per_process<Staged>().bytes -= size_; }

void StagedBytes::check() {
  constexpr uint64_t kMostStaged = uint64_t{2} << 30;
  if (per_process<Staged>().bytes <= kMostStaged) return;
  fail("the application kept the device waiting, and the copies to hold meanwhile would pass {}",
       format_bytes(kMostStaged));
}

Event enqueue_read_back(const Queue& queue, cl_command_queue through, const Memory& memory, uint64_t offset,
                        std::span<std::byte> into, WaitList after) {
  cl_event done = nullptr;
  check(read_any(queue, through, memory, offset, into, after, &done), "reading the memory back");
  return {queue.api, done};
}

}  // namespace clc::layer
