// Mapping a buffer copies it to the host, and unmapping copies it back.
#include <cstdlib>

#include "tests/gpu_like/mirrors.hpp"

namespace gpu_like {
namespace {

struct Mapping {
  size_t offset = 0;
  size_t size = 0;
  bool is_written = false;
  void* staging = nullptr;
};

struct Mappings {
  std::mutex mutex;
  std::multimap<std::pair<cl_mem, void*>, Mapping> all;
};

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint count, const cl_event* waits, cl_event* event, cl_int* status) {
  constexpr size_t kAlignment = 128;
  const Mirror mirror = the<Mirrors>().of(buffer);
  if (!mirror.is_apart)
    return real.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, count, waits, event, status);
  if (size == 0 || offset + size > ask<size_t>(real.clGetMemObjectInfo, buffer, CL_MEM_SIZE))
    return refuse<void*>(CL_INVALID_VALUE, status);
  Mapping mapping{offset, size, flags != CL_MAP_READ};
  if (mirror.host == nullptr)
    fill_with_garbage(mapping.staging = std::aligned_alloc(kAlignment, size + -size % kAlignment), size);
  void* const host = mirror.host != nullptr ? mirror.host + offset : mapping.staging;
  // One byte stands for the command where nothing need be copied.
  const size_t copied = flags == CL_MAP_WRITE_INVALIDATE_REGION ? 1 : size;
  const cl_int outcome =
      real.clEnqueueReadBuffer(queue, buffer, blocks, offset, copied, host, count, waits, event);
  if (status != nullptr) *status = outcome;
  if (outcome != CL_SUCCESS) {
    std::free(mapping.staging);
    return nullptr;
  }
  to_host += copied;
  const std::lock_guard lock(the<Mappings>().mutex);
  the<Mappings>().all.emplace(std::pair(buffer, host), mapping);
  return host;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* host, cl_uint count, const cl_event* waits,
             cl_event* event) {
  std::unique_lock lock(the<Mappings>().mutex);
  const auto entry = the<Mappings>().all.extract({buffer, host});
  lock.unlock();
  if (!entry) return real.clEnqueueUnmapMemObject(queue, buffer, host, count, waits, event);
  const Mapping& mapping = entry.mapped();
  cl_event done = nullptr;
  const cl_int status = mapping.is_written
                            ? real.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, mapping.offset, mapping.size,
                                                        host, count, waits, &done)
                            : real.clEnqueueMarkerWithWaitList(queue, count, waits, &done);
  if (status != CL_SUCCESS) return status;
  if (mapping.is_written) to_device += mapping.size;
  real.clSetEventCallback(
      done, CL_COMPLETE, [](cl_event, cl_int, void* staging) { std::free(staging); }, mapping.staging);
  if (event == nullptr) return real.clReleaseEvent(done);
  *event = done;
  return CL_SUCCESS;
}

}  // namespace

void add_maps() {
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueUnmapMemObject = unmap;
}

}  // namespace gpu_like
