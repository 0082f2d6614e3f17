// Thin wrappers around OpenCL for main.c. Each ends the program if a call fails.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_gl.h>
#include <stddef.h>

enum { EXIT_RIGHT, EXIT_WRONG, EXIT_TROUBLE, EXIT_UNVERIFIED };

// device.c

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

void stop(int exit_status, const char* format, ...);
void require(cl_int status, const char* call);
void* allocate(size_t size);
// The caller frees the bytes.
unsigned char* read_file(const char* path, size_t* size);

// Goes to the folder that holds main.c: the program's own, or the one it was compiled from.
void enter_folder(const char* program, const char* main_file);
// Opens the device that argv names; by default the captured one if it is here, or else the first.
void open_device(int argc, char** argv, const char* captured_name);

cl_program program_from_source(const char* path);
cl_program program_from_spirv(const char* path);
cl_program program_from_binary(const char* path);
void specialize(cl_program program, cl_uint id, size_t size, const void* value);
// `options` with an -I for the folder, and a macro that changes whenever a header in it does: some drivers'
// caches go by the source and the options alone. It lasts until the next call.
const char* with_headers(const char* folder, const char* options);
void build_program(cl_program program, const char* options);
void compile_program(cl_program program, const char* options);
cl_program link_programs(cl_uint count, const cl_program* programs, const char* options);
cl_kernel create_kernel(cl_program program, const char* name);
// Returns when the kernel has finished.
void launch(cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
            const size_t* local);

// memory.c

typedef struct Memory Memory;

Memory* create_buffer(cl_mem_flags flags, size_t size);
Memory* create_sub_buffer(Memory* parent, cl_mem_flags flags, size_t offset, size_t size);
// `beneath` is the buffer or image whose pixels this one shares, or NULL.
Memory* create_image(Memory* beneath, cl_mem_flags flags, cl_mem_object_type type, cl_channel_order order,
                     cl_channel_type channel_type, size_t width, size_t height, size_t depth_or_layers,
                     size_t row_pitch);
// From then on, pointers into the captured allocation are translated going in and coming out.
Memory* create_svm(cl_svm_mem_flags flags, size_t size, cl_uint alignment, cl_ulong captured_address);

void load(Memory* memory, size_t offset, const char* path);
void fill(Memory* memory, size_t offset, size_t size, size_t pattern_size, const void* pattern);
void copy(Memory* target, size_t target_offset, Memory* source, size_t source_offset, size_t size);
// The caller frees the bytes.
unsigned char* read_back(Memory* memory, size_t offset, size_t size);

void set_value(cl_kernel kernel, cl_uint index, size_t size, const void* value);
void set_local(cl_kernel kernel, cl_uint index, size_t size);
void set_memory(cl_kernel kernel, cl_uint index, Memory* memory);
void set_pointer(cl_kernel kernel, cl_uint index, Memory* svm, size_t offset);
void set_sampler(cl_kernel kernel, cl_uint index, cl_bool normalized, cl_addressing_mode addressing,
                 cl_filter_mode filter);
// Tells the driver that the kernel may follow pointers into any SVM allocation.
void reach_all_svm(cl_kernel kernel);

// check.c

// `count` numbers in each element, `stride` bytes apart. A list of fields ends with one that has no name.
typedef struct {
  const char* name;
  char kind;  // 'i', 'u' or 'f'
  size_t size, offset, count, stride;
  // A number is right within atol + rtol * |expected|, or within `ulp` steps.
  double rtol, atol, ulp;
  // A larger error may be rounding, up to this share of the array's typical magnitude or the number's own.
  double rounding;
  int measured;  // in place of all that: it may differ only as allow_rounding says
} Field;

// Compares memory with a file. `remark` is printed behind what is wrong.
void check(const char* what, Memory* memory, size_t offset, const char* path, size_t element_size,
           const Field* fields, const char* remark);
// These hold for the next check alone. A relative L2 error within `norm` passes the whole array.
void allow_any_order(void);
void allow_norm(double norm);
// What clreplay measured, for the captured device and for any other; NULL where no number may differ. For each step of the
// smallest field, a file has 3 times 16 bits: how far a number may be off, and its noise, as 0 or 32768 + 16 * log2; and how
// many of its lowest bits never moved.
void allow_rounding(const char* here, const char* elsewhere);
extern int is_captured_device;
// The file has a byte for each of the result's. Not 0: the capture did not show it being written. 1 and 2: it is
// blanked, and may be anything. 3: it may also stay zero.
void allow_unwritten(const char* path);
void ignore(const char* what);
// Whatever the checks find, they cannot pass the whole.
void fall_short(const char* reason);
// The exit status. With a `doubt`, a difference proves nothing.
int verdict(const char* doubt);
int unverified(const char* reason);
