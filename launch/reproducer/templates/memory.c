// Buffers, images, shared virtual memory and kernel arguments.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

struct Memory {
  cl_mem handle;
  size_t region[3];  // of an image
  char* svm;
  size_t svm_size;
  cl_ulong captured_address;
  Memory* next_svm;
};

static Memory* all_svm;
// Around all of it, so that most words need no search: [0] here, and [1] as captured.
static cl_ulong lowest[2] = {CL_ULONG_MAX, CL_ULONG_MAX}, highest[2];
static const size_t origin[3] = {0, 0, 0};

static Memory* wrap(cl_mem handle) {
  Memory* memory = allocate(sizeof *memory);
  memory->handle = handle;
  return memory;
}

Memory* create_buffer(cl_mem_flags flags, size_t size) {
  cl_int status;
  Memory* memory = wrap(clCreateBuffer(context, flags, size, NULL, &status));
  require(status, "clCreateBuffer");
  return memory;
}

Memory* create_sub_buffer(Memory* parent, cl_mem_flags flags, size_t offset, size_t size) {
  const cl_buffer_region region = {offset, size};
  cl_int status;
  Memory* memory =
      wrap(clCreateSubBuffer(parent->handle, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  require(status, "clCreateSubBuffer");
  return memory;
}

Memory* create_image(Memory* beneath, cl_mem_flags flags, cl_mem_object_type type, cl_channel_order order,
                     cl_channel_type channel_type, size_t width, size_t height, size_t depth_or_layers,
                     size_t row_pitch) {
  const cl_image_format format = {order, channel_type};
  cl_image_desc shape = {.image_type = type, .image_width = width, .image_row_pitch = row_pitch};
  shape.image_height = height;
  shape.image_depth = type == CL_MEM_OBJECT_IMAGE3D ? depth_or_layers : 1;
  shape.image_array_size = type == CL_MEM_OBJECT_IMAGE3D ? 1 : depth_or_layers;
  shape.buffer = beneath ? beneath->handle : NULL;
  cl_int status;
  Memory* memory = wrap(clCreateImage(context, flags, &format, &shape, NULL, &status));
  require(status, "clCreateImage");
  memory->region[0] = width;
  memory->region[1] = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? depth_or_layers : height;
  memory->region[2] = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : depth_or_layers;
  return memory;
}

Memory* create_svm(cl_svm_mem_flags flags, size_t size, cl_uint alignment, cl_ulong captured_address) {
  cl_device_svm_capabilities capabilities = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
  if (!capabilities) stop(EXIT_UNVERIFIED, "this device has no shared virtual memory");
  Memory* memory = wrap(NULL);
  // No driver need grant an alignment beyond that of the largest type, so a larger one is made here.
  const cl_uint slack = alignment > sizeof(cl_long16) ? alignment : 0;
  memory->svm = clSVMAlloc(context, flags, size + slack, alignment - slack);
  if (!memory->svm) stop(EXIT_WRONG, "clSVMAlloc failed");
  if (slack) memory->svm += -(uintptr_t)memory->svm % slack;
  memory->svm_size = size;
  memory->captured_address = captured_address;
  for (int captured = 0; captured < 2; ++captured) {
    const cl_ulong address = captured ? captured_address : (uintptr_t)memory->svm;
    if (address < lowest[captured]) lowest[captured] = address;
    if (address + size > highest[captured]) highest[captured] = address + size;
  }
  memory->next_svm = all_svm;
  return all_svm = memory;
}

// Rewrites each aligned word that points into an SVM allocation or just past it. `offset` is that of the
// bytes in their memory.
static void translate_pointers(unsigned char* bytes, size_t offset, size_t size, int going_in) {
  for (size_t at = (8 - offset % 8) % 8; all_svm && at + 8 <= size; at += 8) {
    cl_ulong word;
    memcpy(&word, bytes + at, 8);
    if (word < lowest[going_in] || word > highest[going_in]) continue;
    for (const Memory* memory = all_svm; memory; memory = memory->next_svm) {
      const cl_ulong here = (uintptr_t)memory->svm;
      const cl_ulong inside = word - (going_in ? memory->captured_address : here);
      if (inside > memory->svm_size) continue;
      const cl_ulong moved = (going_in ? here : memory->captured_address) + inside;
      memcpy(bytes + at, &moved, 8);
      // The end of one allocation may be the start of another.
      if (inside < memory->svm_size) break;
    }
  }
}

// Frees the bytes.
static void store(Memory* memory, size_t offset, size_t size, unsigned char* bytes) {
  translate_pointers(bytes, offset, size, 1);
  if (memory->svm) {
    require(clEnqueueSVMMemcpy(queue, CL_TRUE, memory->svm + offset, bytes, size, 0, NULL, NULL),
            "clEnqueueSVMMemcpy");
  } else if (memory->region[0]) {
    require(clEnqueueWriteImage(queue, memory->handle, CL_TRUE, origin, memory->region, 0, 0, bytes, 0, NULL,
                                NULL),
            "clEnqueueWriteImage");
  } else {
    require(clEnqueueWriteBuffer(queue, memory->handle, CL_TRUE, offset, size, bytes, 0, NULL, NULL),
            "clEnqueueWriteBuffer");
  }
  free(bytes);
}

void load(Memory* memory, size_t offset, const char* path) {
  size_t size;
  unsigned char* bytes = read_file(path, &size);
  store(memory, offset, size, bytes);
}

void fill(Memory* memory, size_t offset, size_t size, size_t pattern_size, const void* pattern) {
  unsigned char* bytes = allocate(size);
  for (size_t at = 0; at < size; at += pattern_size) memcpy(bytes + at, pattern, pattern_size);
  store(memory, offset, size, bytes);
}

void copy(Memory* target, size_t target_offset, Memory* source, size_t source_offset, size_t size) {
  if (target->svm || source->svm || target->region[0] || source->region[0]) {
    store(target, target_offset, size, read_back(source, source_offset, size));
    return;
  }
  require(clEnqueueCopyBuffer(queue, source->handle, target->handle, source_offset, target_offset, size, 0,
                              NULL, NULL),
          "clEnqueueCopyBuffer");
}

unsigned char* read_back(Memory* memory, size_t offset, size_t size) {
  unsigned char* bytes = allocate(size);
  if (memory->svm) {
    require(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, memory->svm + offset, size, 0, NULL, NULL),
            "clEnqueueSVMMemcpy");
  } else if (memory->region[0]) {
    require(clEnqueueReadImage(queue, memory->handle, CL_TRUE, origin, memory->region, 0, 0, bytes, 0, NULL,
                               NULL),
            "clEnqueueReadImage");
  } else {
    require(clEnqueueReadBuffer(queue, memory->handle, CL_TRUE, offset, size, bytes, 0, NULL, NULL),
            "clEnqueueReadBuffer");
  }
  translate_pointers(bytes, offset, size, 0);
  return bytes;
}

void set_value(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  unsigned char* bytes = memcpy(allocate(size), value, size);
  translate_pointers(bytes, 0, size, 1);
  require(clSetKernelArg(kernel, index, size, bytes), "clSetKernelArg");
  free(bytes);
}

void set_local(cl_kernel kernel, cl_uint index, size_t size) {
  require(clSetKernelArg(kernel, index, size, NULL), "clSetKernelArg");
}

void set_memory(cl_kernel kernel, cl_uint index, Memory* memory) {
  require(clSetKernelArg(kernel, index, sizeof(cl_mem), memory ? &memory->handle : NULL), "clSetKernelArg");
}

void set_pointer(cl_kernel kernel, cl_uint index, Memory* svm, size_t offset) {
  require(clSetKernelArgSVMPointer(kernel, index, svm->svm + offset), "clSetKernelArgSVMPointer");
}

void set_sampler(cl_kernel kernel, cl_uint index, cl_bool normalized, cl_addressing_mode addressing,
                 cl_filter_mode filter) {
  cl_int status;
  cl_sampler sampler = clCreateSampler(context, normalized, addressing, filter, &status);
  require(status, "clCreateSampler");
  require(clSetKernelArg(kernel, index, sizeof sampler, &sampler), "clSetKernelArg");
}

void reach_all_svm(cl_kernel kernel) {
  size_t count = 0;
  for (const Memory* memory = all_svm; memory; memory = memory->next_svm) ++count;
  void** pointers = allocate(count * sizeof *pointers);
  count = 0;
  for (const Memory* memory = all_svm; memory; memory = memory->next_svm) pointers[count++] = memory->svm;
  require(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof *pointers, pointers),
          "clSetKernelExecInfo");
  free(pointers);
}
