// Counts the bytes of reads and writes. Maps, pointers and new memory count their own.
#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

using Table = cl_icd_dispatch;

size_t volume(const size_t* box) { return box[0] * box[1] * box[2]; }

template <auto Member, std::atomic<uint64_t>* Counter>
void count_buffer() {
  table->*Member = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                      auto... rest) {
    const cl_int status = (real.*Member)(queue, buffer, blocks, offset, size, rest...);
    if (status == CL_SUCCESS) *Counter += size;
    return status;
  };
}

template <auto Member, std::atomic<uint64_t>* Counter>
void count_rectangle() {
  table->*Member = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, auto at, auto host_at,
                      const size_t* box, auto... rest) {
    const cl_int status = (real.*Member)(queue, buffer, blocks, at, host_at, box, rest...);
    if (status == CL_SUCCESS) *Counter += volume(box);
    return status;
  };
}

template <auto Member, std::atomic<uint64_t>* Counter>
void count_image() {
  table->*Member = [](cl_command_queue queue, cl_mem image, cl_bool blocks, auto at, const size_t* box,
                      auto... rest) {
    const cl_int status = (real.*Member)(queue, image, blocks, at, box, rest...);
    if (status == CL_SUCCESS)
      *Counter += volume(box) * ask<size_t>(real.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    return status;
  };
}

}  // namespace

void add_transfer_counts() {
  count_buffer<&Table::clEnqueueReadBuffer, &to_host>();
  count_buffer<&Table::clEnqueueWriteBuffer, &to_device>();
  count_rectangle<&Table::clEnqueueReadBufferRect, &to_host>();
  count_rectangle<&Table::clEnqueueWriteBufferRect, &to_device>();
  count_image<&Table::clEnqueueReadImage, &to_host>();
  count_image<&Table::clEnqueueWriteImage, &to_device>();
  table->clEnqueueMapImage = [](cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                                auto at, const size_t* box, auto... rest) {
    void* const host = real.clEnqueueMapImage(queue, image, blocks, flags, at, box, rest...);
    const size_t size =
        host != nullptr ? volume(box) * ask<size_t>(real.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE) : 0;
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) to_host += size;
    if (flags != CL_MAP_READ) to_device += size;
    return host;
  };
  table->clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void* at,
                              size_t size, auto... rest) {
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) to_host += size;
    if (flags != CL_MAP_READ) to_device += size;
    return real.clEnqueueSVMMap(queue, blocks, flags, at, size, rest...);
  };
}

}  // namespace gpu_like
