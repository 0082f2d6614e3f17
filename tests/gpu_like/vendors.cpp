// Functions of vendors' extensions, and some with the suffix TEST that no layer can know.
#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

constexpr cl_kernel_exec_info kUnheardOfInfo = 0x7777;

// What the table holds before a layer puts its hooks there.
cl_icd_dispatch own;

void add_constructors(Extensions& extensions) {
  extensions.add("clCreateBufferNV",
                 [](cl_context context, cl_mem_flags flags, cl_bitfield, size_t size, void* host,
                    cl_int* status) { return own.clCreateBuffer(context, flags, size, host, status); });
  extensions.add("clCreateBufferWithPropertiesINTEL",
                 [](cl_context context, const cl_mem_properties* list, cl_mem_flags flags, size_t size,
                    void* host, cl_int* status) {
                   for (; list != nullptr && *list != 0; list += 2) flags |= list[1];
                   return own.clCreateBuffer(context, flags, size, host, status);
                 });
  extensions.add("clCreateImageWithPropertiesINTEL",
                 [](cl_context context, const cl_mem_properties*, cl_mem_flags flags,
                    const cl_image_format* format, const cl_image_desc* shape, void* host, cl_int* status) {
                   return own.clCreateImage(context, flags, format, shape, host, status);
                 });
}

// A semaphore is a user event, and serves once.
void add_semaphores(Extensions& extensions) {
  extensions.add("clCreateSemaphoreWithPropertiesKHR",
                 [](cl_context context, const cl_properties*, cl_int* status) {
                   return own.clCreateUserEvent(context, status);
                 });
  extensions.add("clEnqueueWaitSemaphoresKHR",
                 [](cl_command_queue queue, cl_uint count, const cl_event* semaphores, const cl_ulong*,
                    cl_uint, const cl_event*, cl_event* event) {
                   return own.clEnqueueBarrierWithWaitList(queue, count, semaphores, event);
                 });
  extensions.add("clEnqueueSignalSemaphoresKHR",
                 [](cl_command_queue queue, cl_uint, const cl_event* semaphore, const cl_ulong*,
                    cl_uint count, const cl_event* waits, cl_event* event) {
                   const cl_int status = own.clEnqueueMarkerWithWaitList(queue, count, waits, event);
                   return status == CL_SUCCESS && own.clFinish(queue) == CL_SUCCESS
                              ? own.clSetUserEventStatus(*semaphore, CL_COMPLETE)
                              : status;
                 });
}

void add_unknowns(Extensions& extensions) {
  extensions.add("clSetKernelArgBufferTEST", [](cl_kernel kernel, cl_uint index, cl_mem buffer) {
    return own.clSetKernelArg(kernel, index, sizeof buffer, &buffer);
  });
  extensions.add("clSetKernelModeTEST", [](cl_kernel, cl_uint) { return CL_SUCCESS; });
  extensions.add("clCreateAliasTEST", [](cl_mem buffer, cl_int* status) {
    const cl_buffer_region whole{0, ask<size_t>(own.clGetMemObjectInfo, buffer, CL_MEM_SIZE)};
    return own.clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &whole, status);
  });
  extensions["clDeriveAliasTEST"] = extensions["clCreateAliasTEST"];
  extensions.add("clAllocateTEST", [](cl_context context, size_t size) {
    return own.clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
  });
  extensions.add("clEnqueueStoreTEST", [](cl_command_queue queue, cl_mem buffer, cl_uint word) {
    return own.clEnqueueFillBuffer(queue, buffer, &word, sizeof word, 0, sizeof word, 0, nullptr, nullptr);
  });
  extensions.add("clEnqueueKernelTEST", [](cl_command_queue queue, cl_kernel kernel) {
    return own.clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
  });
  table->clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                                  const void* value) {
    return name == kUnheardOfInfo ? CL_SUCCESS : real.clSetKernelExecInfo(kernel, name, size, value);
  };
}

}  // namespace

void add_vendor_functions() {
  own = *table;
  add_constructors(the<Extensions>());
  add_semaphores(the<Extensions>());
  add_unknowns(the<Extensions>());
}

}  // namespace gpu_like
