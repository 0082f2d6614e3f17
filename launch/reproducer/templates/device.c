// The device, programs and the launch.
#define _XOPEN_SOURCE 700

#include <ctype.h>
#include <ftw.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "support.h"

enum { MAX_DEVICES = 64, MAX_NAME = 1024 };

cl_device_id device;
cl_context context;
cl_command_queue queue;

void stop(int exit_status, const char* format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(exit_status);
}

void require(cl_int status, const char* call) {
  if (status != CL_SUCCESS) stop(EXIT_WRONG, "%s failed with error %d", call, status);
}

void* allocate(size_t size) {
  void* bytes = calloc(size + 1, 1);
  if (!bytes) stop(EXIT_TROUBLE, "cannot allocate %zu bytes", size);
  return bytes;
}

unsigned char* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) stop(EXIT_TROUBLE, "cannot open %s", path);
  *size = (size_t)ftell(file);
  rewind(file);
  unsigned char* bytes = allocate(*size);
  if (fread(bytes, 1, *size, file) != *size) stop(EXIT_TROUBLE, "cannot read %s", path);
  fclose(file);
  return bytes;
}

static int enter_folder_of(const char* path) {
  char* copy = strdup(path);
  char marker[4096];
  const char* folder = dirname(copy);
  snprintf(marker, sizeof marker, "%s/support.h", folder);
  const int entered = access(marker, F_OK) == 0 && chdir(folder) == 0;
  free(copy);
  return entered;
}

void enter_folder(const char* program, const char* main_file) {
  if (!enter_folder_of(program)) enter_folder_of(main_file);
}

static void describe_device(cl_device_id which, char* text, size_t size) {
  char name[MAX_NAME] = "", platform_name[MAX_NAME] = "", driver[MAX_NAME] = "";
  cl_platform_id platform = NULL;
  clGetDeviceInfo(which, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(which, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
  clGetDeviceInfo(which, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
  snprintf(text, size, "%s (%s, %s)", name, platform_name, driver);
}

static int contains_in_any_case(const char* text, const char* part) {
  for (; *text; ++text) {
    size_t same = 0;
    while (part[same] && tolower((unsigned char)text[same]) == tolower((unsigned char)part[same])) ++same;
    if (!part[same]) return 1;
  }
  return 0;
}

static cl_uint list_devices(cl_device_id* devices) {
  cl_platform_id platforms[MAX_DEVICES];
  cl_uint platform_count = 0, count = 0;
  clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count);
  for (cl_uint i = 0; i < platform_count && i < MAX_DEVICES && count < MAX_DEVICES; ++i) {
    cl_uint found = 0;
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, devices + count, &found);
    count += found;
  }
  return count < MAX_DEVICES ? count : MAX_DEVICES;
}

// How well `wanted` names the device, as clreplay has it; 0 if not at all.
static int match_quality(cl_device_id which, unsigned index, const char* wanted) {
  char name[MAX_NAME] = "", platform_name[MAX_NAME] = "", platform_version[MAX_NAME] = "", text[4 * MAX_NAME];
  cl_platform_id platform = NULL;
  cl_device_type type = 0;
  clGetDeviceInfo(which, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(which, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  clGetDeviceInfo(which, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
  clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version, platform_version, NULL);
  if (wanted[strspn(wanted, "0123456789")] == '\0') {
    if (strtoul(wanted, NULL, 10) == index) return 6;
    if (strlen(wanted) < 3) return 0;  // from three digits on, it may be a model
  }
  // A simulator claims every type.
  type &= CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
  if (strcasecmp(wanted, "cpu") == 0) return type == CL_DEVICE_TYPE_CPU;
  if (strcasecmp(wanted, "gpu") == 0) return type == CL_DEVICE_TYPE_GPU;
  if (strcasecmp(wanted, name) == 0) return 5;
  if (contains_in_any_case(platform_name, wanted)) return 4;
  if (contains_in_any_case(platform_version, wanted)) return 3;
  describe_device(which, text, sizeof text);
  return contains_in_any_case(name, wanted) ? 2 : contains_in_any_case(text, wanted);
}

void open_device(int argc, char** argv, const char* captured_name) {
  cl_device_id devices[MAX_DEVICES];
  const cl_uint count = list_devices(devices);
  if (count == 0) stop(EXIT_TROUBLE, "there is no OpenCL device");
  const int has_flag = argc > 2 && strcmp(argv[1], "--device") == 0;
  const char* wanted = argc > 1 ? argv[1 + has_flag] : captured_name;
  if (strncmp(wanted, "--device=", 9) == 0) wanted += 9;
  int best = 0;
  for (cl_uint i = 0; i < count; ++i) {
    const int quality = match_quality(devices[i], i, wanted);
    if (quality > best) device = devices[i], best = quality;
  }
  char text[4 * MAX_NAME];
  if (!device && argc == 1) device = devices[0];
  if (!device || argc > 2 + has_flag) {
    for (cl_uint i = 0; i < count; ++i) {
      describe_device(devices[i], text, sizeof text);
      fprintf(stderr, "%u: %s\n", i, text);
    }
    stop(EXIT_TROUBLE, "usage: %s [--device] [cpu, gpu, or the number or part of the name of one of these]",
         argv[0]);
  }
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL);
  is_captured_device = strcmp(text, captured_name) == 0;
  describe_device(device, text, sizeof text);
  printf("device: %s\n", text);
  fflush(stdout);

  cl_int status;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  require(status, "clCreateContext");
  queue = clCreateCommandQueue(context, device, 0, &status);
  require(status, "clCreateCommandQueue");
}

cl_program program_from_source(const char* path) {
  size_t size;
  cl_int status;
  char* text = (char*)read_file(path, &size);
  cl_program program = clCreateProgramWithSource(context, 1, (const char**)&text, &size, &status);
  require(status, "clCreateProgramWithSource");
  free(text);
  return program;
}

cl_program program_from_spirv(const char* path) {
  size_t size = 0;
  clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, 0, NULL, &size);
  if (size <= 1) stop(EXIT_UNVERIFIED, "this device takes no SPIR-V");
  cl_int status;
  unsigned char* module = read_file(path, &size);
  cl_program program = clCreateProgramWithIL(context, module, size, &status);
  require(status, "clCreateProgramWithIL");
  free(module);
  return program;
}

cl_program program_from_binary(const char* path) {
  size_t size;
  cl_int status;
  unsigned char* binary = read_file(path, &size);
  cl_program program =
      clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&binary, NULL, &status);
  if (status == CL_INVALID_BINARY) stop(EXIT_UNVERIFIED, "this device does not take %s", path);
  require(status, "clCreateProgramWithBinary");
  free(binary);
  return program;
}

void specialize(cl_program program, cl_uint id, size_t size, const void* value) {
  require(clSetProgramSpecializationConstant(program, id, size, value), "clSetProgramSpecializationConstant");
}

static unsigned long long headers_hash;

// FNV-1a of each file's name and text, added up, since files come in no order.
static int hash_header(const char* path, const struct stat* facts, int kind, struct FTW* place) {
  (void)facts, (void)place;
  if (kind != FTW_F) return 0;
  size_t size;
  unsigned char* text = read_file(path, &size);
  unsigned long long hash = 0xcbf29ce484222325;
  for (const char* letter = path; *letter; ++letter) hash = (hash ^ (unsigned char)*letter) * 0x100000001b3;
  for (size_t at = 0; at < size; ++at) hash = (hash ^ text[at]) * 0x100000001b3;
  headers_hash += hash;
  free(text);
  return 0;
}

const char* with_headers(const char* folder, const char* options) {
  static char* text;
  headers_hash = 0;
  if (nftw(folder, hash_header, 16, 0) != 0) stop(EXIT_TROUBLE, "cannot open %s", folder);
  const size_t size = strlen(folder) + strlen(options) + 64;
  free(text);
  text = allocate(size);
  snprintf(text, size, "-I %s -DHEADERS_%016llx%s%s", folder, headers_hash, *options ? " " : "", options);
  return text;
}

static void require_built(cl_program program, cl_int status, const char* call) {
  size_t size = 0;
  if (status != CL_SUCCESS && program) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char* log = allocate(size);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fprintf(stderr, "%s\n", log);
    free(log);
  }
  require(status, call);
}

void build_program(cl_program program, const char* options) {
  require_built(program, clBuildProgram(program, 1, &device, options, NULL, NULL), "clBuildProgram");
}

void compile_program(cl_program program, const char* options) {
  const cl_int status = clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL);
  require_built(program, status, "clCompileProgram");
}

cl_program link_programs(cl_uint count, const cl_program* programs, const char* options) {
  cl_int status;
  cl_program program = clLinkProgram(context, 1, &device, options, count, programs, NULL, NULL, &status);
  require_built(program, status, "clLinkProgram");
  return program;
}

cl_kernel create_kernel(cl_program program, const char* name) {
  cl_int status;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  require(status, "clCreateKernel");
  return kernel;
}

void launch(cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
            const size_t* local) {
  cl_event done;
  require(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, NULL, &done),
          "clEnqueueNDRangeKernel");
  require(clWaitForEvents(1, &done), "the kernel");
  clReleaseEvent(done);
}
